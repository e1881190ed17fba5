import QtQuick

// Text that is only ever text: Qt's default would fetch an <img> in it.
Text {
  textFormat: Text.PlainText
  color: Look.text
  font.family: Look.family
  font.pixelSize: Look.body
  elide: Text.ElideRight
}
