pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import "../core"
import "../kit"

// One tool call. A command that needs root comes with the way to run it.
RowLayout {
  id: root

  required property var row
  readonly property string phase: root.row.state ?? ""

  spacing: Look.space(6)

  Label {
    Layout.alignment: Qt.AlignTop
    Layout.leftMargin: Look.inset
    Layout.preferredWidth: Look.space(13)
    text: ({ done: Icons.check, failed: Icons.close, refused: Icons.refused, undone: Icons.undo })[root.phase] ?? Icons.forward
    color: root.phase === "failed" ? Look.urgent : root.phase === "done" || root.phase === "running" ? Look.accent : Look.dim
    font.pixelSize: Look.small
  }

  ColumnLayout {
    Layout.rightMargin: Look.inset
    spacing: Look.space(2)

    Label {
      Layout.fillWidth: true
      text: root.row.text
      color: root.phase === "running" ? Look.text : Look.dim
      font.pixelSize: Look.small
      font.strikeout: root.phase === "undone"
      wrapMode: Text.Wrap
      maximumLineCount: 2
    }

    Caption {
      Layout.fillWidth: true
      visible: text !== ""
      text: Look.sentence(root.row.label)
      color: root.phase === "failed" ? Look.urgent : Look.dim
      wrapMode: Text.Wrap
      maximumLineCount: 4
    }

    Loader {
      Layout.fillWidth: true
      Layout.topMargin: Look.space(4)
      active: !!root.row.command
      visible: active

      sourceComponent: ListRow {
        color: Look.fill
        title: root.row.command ?? ""
        titleLines: 6
        activeFocusOnTab: false

        CopyButton { row: root.row.index }

        Action {
          text: "Type in a terminal"
          onClicked: Otomo.act("terminal.type", { line: root.row.command }, Otomo.close)
        }
      }
    }
  }
}
