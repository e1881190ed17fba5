import QtQuick

// A tinted strip that says how something went.
Rectangle {
  id: root

  property string title
  property string text
  property bool alarming: true
  readonly property color tint: root.alarming ? Look.urgent : Look.accent

  implicitHeight: words.implicitHeight + 2 * Look.space(8)
  color: Qt.alpha(root.tint, 0.1)
  radius: Look.radius

  Label {
    id: icon

    x: Look.inset
    y: Look.space(7)
    text: root.alarming ? Icons.fault : Icons.check
    color: root.tint
  }

  Column {
    id: words

    x: icon.x + Look.space(22)
    y: Look.space(8)
    width: root.width - x - Look.inset
    spacing: Look.space(2)

    Label {
      visible: root.title !== ""
      text: root.title
      font.pixelSize: Look.small
      font.bold: true
    }

    Label {
      width: parent.width
      text: Look.sentence(root.text)
      font.pixelSize: Look.small
      wrapMode: Text.Wrap
      maximumLineCount: 6
    }
  }
}
