import QtQuick
import "../kit"

// Why a turn failed, in a line that opens into all of it.
Rectangle {
  id: root

  required property var row
  property bool expanded: false

  implicitHeight: column.implicitHeight
  color: Qt.alpha(Look.urgent, 0.1)
  radius: Look.radius

  Column {
    id: column

    width: root.width

    ListRow {
      width: root.width
      icon: Icons.fault
      iconColor: Look.urgent
      title: root.expanded ? "The answer failed" : root.row.text
      titleLines: 2
      note: root.expanded ? "Hide" : "Details"
      onClicked: root.expanded = !root.expanded

      CopyButton {
        visible: root.expanded
        row: root.row.index
      }
    }

    Selectable {
      width: root.width
      visible: root.expanded
      padding: Look.inset
      topPadding: Look.space(2)
      text: root.row.label
      font.pixelSize: Look.small
    }
  }
}
