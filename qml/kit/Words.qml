import QtQuick

// A paragraph, in line with the text of the rows, which hides when it is empty.
Label {
  width: parent.width
  visible: text !== ""
  leftPadding: Look.inset
  rightPadding: Look.inset
  horizontalAlignment: Text.AlignLeft
  wrapMode: Text.Wrap
  elide: Text.ElideNone
  font.pixelSize: Look.small
}
