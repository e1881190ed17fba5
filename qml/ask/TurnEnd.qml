import QtQuick
import QtQuick.Layouts
import "../core"
import "../kit"

// What can be done with a turn that is over.
RowLayout {
  id: root

  required property var row

  spacing: Look.space(2)

  Item { implicitWidth: Look.space(3) }

  CopyButton {
    visible: !!root.row.can_copy
    row: root.row.index
  }

  IconButton {
    visible: !!root.row.can_retry
    iconText: Icons.retry
    tooltipText: "Ask again  Ctrl+R"
    onClicked: Otomo.act("chat.retry", Otomo.withKeys({}), null)
  }

  Action {
    visible: !!root.row.can_undo
    bordered: false
    iconText: Icons.undo
    text: "Undo"
    foreground: Look.accent
    horizontalPadding: Look.space(5)
    verticalPadding: Look.space(2)
    onClicked: Otomo.act("chat.undo", { id: root.row.turn }, null)
  }

  Caption {
    visible: text !== ""
    leftPadding: Look.space(6)
    text: root.row.text
  }

  Item { Layout.fillWidth: true }
}
