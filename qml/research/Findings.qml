pragma ComponentBehavior: Bound

import QtQuick
import "../core"
import "../kit"

// A topic's latest changes, its claims by source, and its runs.
Page {
  id: root

  readonly property var topic: shown.result ?? ({})
  readonly property var named: ({ id: String(Desk.topic) })
  readonly property var news: root.topic.runs?.find(run => run.changes.length > 0 || run.status === "baseline")

  function press(row: var): void {
    if (row.method === "research.delete") Otomo.act(row.method, row.params, () => Otomo.back())
    else shown.change(row.method, row.params)
  }

  problem: shown.error || (root.topic.problem ? "The last run stopped: " + root.topic.problem : "")

  foot: [
    Divider {},
    Buttons {
      rows: !shown.result ? [] : [
        root.topic.running ? { button: "Stop", method: "research.stop", params: {} }
          : { button: "Run now", method: "research.run", params: Otomo.withKeys(root.named) },
        { button: root.topic.paused ? "Resume" : "Pause", method: "research.save", params: Desk.spec(root.topic, { paused: !root.topic.paused }) },
        {
          button: "Rebuild baseline", method: "research.run", params: Object.assign(Otomo.withKeys(root.named), { rebuild: true }),
          confirm: "Replace every claim with a new baseline?"
        },
        { button: "Delete", method: "research.delete", params: root.named, confirm: "Delete this topic and its claims? Its digests stay." }
      ]
      onChosen: row => root.press(row)

      Action {
        text: "Edit"
        onClicked: if (shown.result) Desk.edit(root.topic)
      }
    }
  ]

  Query {
    id: shown

    method: "research.show"
    params: root.named
    topics: ["research"]
  }

  Hero {
    width: parent.width
    icon: Icons.search
    tint: root.topic.running ? Look.accent : Look.text
    title: root.topic.name ?? ""
    meta: [root.topic.cadence, root.topic.depth].filter(Boolean).join(" · ")
  }

  Words {
    topPadding: Look.gap
    text: root.topic.question === root.topic.name ? "" : root.topic.question
  }

  Words {
    topPadding: Look.space(4)
    text: root.topic.status ?? ""
    color: Look.dim
  }

  Heading {
    visible: changes.count > 0
    text: root.news ? "Changed · " + Look.when(root.news.time) : ""
  }

  Repeater {
    id: changes

    model: root.news?.changes ?? null

    ClaimRow {}
  }

  Repeater {
    model: root.topic.picture ?? null

    Column {
      id: group

      required property var modelData

      width: parent.width

      Heading {
        width: group.width
        text: "From " + group.modelData.sources.map(source => Desk.site(source.url)).join(", ")
      }

      Repeater {
        model: group.modelData.claims

        ClaimRow {}
      }
    }
  }

  Heading {
    visible: runs.count > 0
    text: "Runs"
  }

  Repeater {
    id: runs

    model: root.topic.runs ?? null

    ListRow {
      required property var modelData
      readonly property bool failed: modelData.status === "partial"

      width: parent.width
      icon: failed ? Icons.fault : Icons.check
      iconColor: failed ? Look.urgent : Look.dim
      title: Look.sentence(modelData.summary)
      titleLines: 3
      detail: (modelData.notes ?? []).map(note => Look.sentence(note)).join("\n")
      detailLines: activeFocus ? 24 : 1
      note: Look.when(modelData.time)
    }
  }
}
