import QtQuick
import "../kit"

// Says that a tool is using the camera.
Rectangle {
  implicitWidth: words.implicitWidth + Look.space(12)
  implicitHeight: words.implicitHeight + Look.space(6)
  visible: Voice.camera
  radius: Look.radius
  color: Look.urgent

  Caption {
    id: words

    anchors.centerIn: parent
    text: `${Icons.camera} Camera on`
    color: Qt.alpha(Look.background, 1)
    font.bold: true
  }
}
