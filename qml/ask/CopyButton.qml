import QtQuick
import "../core"
import "../kit"

// Copies what a row of the chat stands for, and shows for a moment that it did.
IconButton {
  id: root

  required property int row

  iconText: copied.running ? Icons.check : Icons.copy
  tooltipText: "Copy"
  fontSize: Look.body
  onClicked: Daemon.call(root, "chat.copy", { index: root.row }, (_, error) => error ? Otomo.report(null, error) : copied.restart())

  Timer {
    id: copied

    interval: 1200
  }
}
