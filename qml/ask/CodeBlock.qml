pragma ComponentBehavior: Bound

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

  // The button costs more than the code, so it is made between frames.
  Loader {
    anchors.right: parent.right
    anchors.margins: Look.space(3)
    y: Look.space(3)
    active: root.first
    asynchronous: true
    sourceComponent: CopyButton { row: root.row.index }
  }
}
