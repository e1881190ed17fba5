import QtQuick
import QtQuick.Layouts

// A large glyph beside a title, as Omarchy's panels open. The title wraps.
RowLayout {
  id: root

  property string icon
  property string title
  property string meta
  property color tint: Look.text

  spacing: Look.space(14)

  Label {
    Layout.leftMargin: Look.space(4)
    text: root.icon
    color: root.tint
    font.pixelSize: Look.display
  }

  ColumnLayout {
    spacing: Look.space(3)

    Label {
      Layout.fillWidth: true
      text: root.title
      wrapMode: Text.Wrap
      maximumLineCount: 4
      font.pixelSize: Look.title
      font.bold: true
    }

    Caption {
      Layout.fillWidth: true
      text: root.meta
      font.bold: true
      font.capitalization: Font.AllUppercase
      font.letterSpacing: 1.2
    }
  }
}
