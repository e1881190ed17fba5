pragma ComponentBehavior: Bound

import QtQuick
import "../core"
import "../kit"

// What an entry rests on: its sources, or why it is here and the way to its history.
Column {
  id: root

  required property var entry
  required property bool why
  readonly property var thread: explained.result?.thread ?? []

  leftPadding: Look.inset

  Query {
    id: explained

    method: "digest.entry.explain"
    params: ({ id: root.entry.id })
    topics: ["digest"]
  }

  Rectangle {
    width: root.width - 2 * Look.inset
    height: rows.height
    color: Look.fill
    radius: Look.radius

    Column {
      id: rows

      width: parent.width

      Words {
        topPadding: Look.space(8)
        bottomPadding: Look.space(8)
        text: Look.sentence(explained.error || (root.why ? explained.result?.why ?? "" : ""))
        color: explained.error ? Look.urgent : Look.text
      }

      ListRow {
        width: rows.width
        visible: root.why && root.thread.length > 0
        icon: Icons.history
        title: "Its timeline"
        detail: root.thread[0]?.summary ?? ""
        onClicked: Place.showThread({ subject: root.entry.subject, label: root.thread[0].label })
      }

      Repeater {
        model: root.why ? null : explained.result?.sources

        Cited {
          onClicked: Place.visit(modelData.open)

          Label {
            text: Icons.open
            color: Look.dim
          }
        }
      }
    }
  }
}
