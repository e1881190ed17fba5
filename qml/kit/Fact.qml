import QtQuick
import QtQuick.Layouts

// A name and its value, which hides when there is none.
RowLayout {
  id: root

  property string name
  property string text

  visible: root.text !== ""
  spacing: 0

  Label {
    Layout.preferredWidth: Look.space(70)
    Layout.alignment: Qt.AlignTop
    text: root.name
    color: Look.dim
    font.pixelSize: Look.small
  }

  Label {
    Layout.fillWidth: true
    text: root.text
    font.pixelSize: Look.small
    wrapMode: Text.Wrap
    maximumLineCount: 6
  }
}
