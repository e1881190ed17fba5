import QtQuick
import "../kit"

// Code, wrapped so that none of it is out of sight. Long code comes as several rows.
Rectangle {
  id: root

  required property var row
  readonly property bool first: !root.row.continues

  implicitHeight: code.implicitHeight
  color: Look.fill

  Selectable {
    id: code

    width: parent.width
    padding: Look.inset
    topPadding: root.first ? Look.space(26) : 0
    text: root.row.text
    font.pixelSize: Look.small
    font.features: Look.noLigatures
    horizontalAlignment: TextEdit.AlignLeft
    tabStopDistance: 4 * 0.6 * Look.small
  }

  Caption {
    x: Look.inset
    y: Look.space(7)
    text: root.row.label
  }

  CopyButton {
    anchors.right: parent.right
    anchors.margins: Look.space(3)
    y: Look.space(3)
    visible: root.first
    row: root.row.index
  }
}
