pragma ComponentBehavior: Bound

import QtQuick
import "../kit"

// What was said. It keeps the latest words in sight, and scrolls back for the rest.
Flickable {
  id: root

  required property var lines
  readonly property int lineHeight: Math.ceil(metrics.height)

  function follow(): void { root.contentY = Math.max(0, root.contentHeight - root.height) }

  implicitHeight: column.implicitHeight
  contentHeight: column.implicitHeight
  clip: true
  boundsBehavior: Flickable.StopAtBounds

  onContentHeightChanged: root.follow()
  onHeightChanged: root.follow()

  FontMetrics {
    id: metrics

    font.family: Look.family
    font.pixelSize: Look.subtitle
  }

  Column {
    id: column

    width: root.width
    spacing: Look.space(5)

    Repeater {
      model: root.lines.length

      Label {
        id: line

        required property int index
        readonly property var said: root.lines[line.index] ?? ({})

        width: column.width
        topPadding: line.index > 0 && line.said.speaker === "user" ? Look.space(8) : 0
        text: line.said.text ?? ""
        color: line.said.speaker === "user" ? Look.dim : Look.text
        font.pixelSize: line.said.speaker === "user" ? Look.body : Look.subtitle
        wrapMode: Text.Wrap
      }
    }
  }
}
