import QtQuick

// Plain text that can be selected and copied.
TextEdit {
  readOnly: true
  selectByMouse: true
  activeFocusOnTab: false
  textFormat: TextEdit.PlainText
  wrapMode: TextEdit.Wrap
  color: Look.text
  selectionColor: Look.selection
  selectedTextColor: Look.text
  font.family: Look.family
  font.pixelSize: Look.body
}
