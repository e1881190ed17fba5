import QtQuick
import "../kit"

// A few words on a solid ground, legible over anything.
Rectangle {
  id: root

  property string text
  property color tint: Look.accent

  width: words.implicitWidth
  height: words.implicitHeight
  color: root.tint
  radius: Math.min(Look.radius, Look.space(4))

  Label {
    id: words

    padding: Look.space(3)
    leftPadding: Look.space(8)
    rightPadding: Look.space(8)
    text: root.text
    color: Qt.alpha(Look.background, 1)
    font.pixelSize: Look.small
    font.bold: true
  }
}
