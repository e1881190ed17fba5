import QtQuick
import "../kit"

// Tries the microphone, with its level, or the voice.
ListRow {
  id: root

  required property string what
  readonly property bool running: Voice.testing === root.what

  onClicked: Voice.test(root.what)

  Meter { visible: root.what === "microphone" }

  Action {
    focusable: false
    primary: root.running
    text: root.running ? "Stop" : "Test"
    onClicked: root.clicked()
  }
}
