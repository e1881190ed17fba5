pragma ComponentBehavior: Bound

import QtQuick
import "../core"
import "../kit"

// The questions that are kept current.
Page {
  id: root

  readonly property var topics: research.result?.topics ?? []

  problem: research.error

  foot: [
    Divider {},
    Words {
      text: [research.result?.means, research.result?.budget].filter(Boolean).join(" ")
      color: Look.dim
      font.pixelSize: Look.caption
    }
  ]

  Query {
    id: research

    method: "research.list"
    topics: ["research"]
    onResultChanged: Desk.choices = research.result ?? Desk.choices
  }

  ListRow {
    id: add

    width: parent.width
    icon: Icons.plus
    title: "New topic"
    onClicked: if (research.result) Desk.edit(research.result.defaults)
    Component.onCompleted: add.focus = true
  }

  Repeater {
    model: root.topics.length

    ListRow {
      id: row

      required property int index
      readonly property var topic: root.topics[row.index] ?? ({})

      width: parent.width
      icon: row.topic.problem ? Icons.fault : row.topic.paused ? Icons.snooze : Icons.search
      iconColor: row.topic.problem ? Look.urgent : row.topic.running ? Look.accent : Look.dim
      title: row.topic.name ?? ""
      detail: [row.topic.status, Look.sentence(row.topic.problem ?? "")].filter(Boolean).join("\n")
      detailLines: 4
      note: row.topic.cadence ?? ""
      onClicked: Desk.show(row.topic.id)
    }
  }

  Empty {
    width: parent.width
    visible: research.loaded && root.topics.length === 0
    icon: Icons.search
    text: "Give Otomo a question to keep current. It reads the public web on a schedule, and your digest tells you what changed."
  }
}
