import QtQuick

// The title of a section of rows.
Caption {
  topPadding: Look.space(14)
  bottomPadding: Look.space(6)
  leftPadding: Look.inset
  font.bold: true
  font.capitalization: Font.AllUppercase
}
