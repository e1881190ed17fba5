pragma ComponentBehavior: Bound

import QtQuick
import "../core"
import "../kit"

// Every source of the digest with its health, and the ways to more.
Page {
  id: root

  problem: sources.error

  Query {
    id: sources

    method: "source.list"
    topics: ["sources", "settings"]
  }

  ListRow {
    width: parent.width
    icon: Icons.search
    title: "Recurring research"
    onClicked: Otomo.enter("research")

    Arrow {}
  }

  ListRow {
    width: parent.width
    icon: Icons.plus
    title: "Add a source"
    onClicked: Otomo.enter("add-source")

    Arrow {}
  }

  Repeater {
    model: [{ title: "Connected services", groups: ["bundled", "custom"] }, { title: "This machine", groups: ["native"] }]

    Column {
      id: section

      required property var modelData
      readonly property var rows: (sources.result ?? []).filter(source => section.modelData.groups.includes(source.group))

      width: parent.width
      visible: section.rows.length > 0

      Heading { text: section.modelData.title }

      // By index, so that a sync in the background does not take the keyboard's place.
      Repeater {
        model: section.rows.length

        ListRow {
          id: row

          required property int index
          readonly property var source: section.rows[row.index] ?? ({ health: "off", categories: [] })

          width: section.width
          icon: Chosen.glyph(row.source.health)
          iconColor: Chosen.tint(row.source.health)
          title: row.source.title ?? ""
          detail: row.source.enabled && row.source.status ? Chosen.status(row.source) : row.source.description ?? ""
          detailColor: row.source.health === "failed" ? Look.urgent : Look.dim
          detailLines: row.source.health === "failed" ? 2 : 1
          note: row.source.enabled && row.source.categories.length > 1
            ? `${row.source.categories.filter(category => category.on).length} of ${row.source.categories.length}`
            : Chosen.word(row.source.health)
          onClicked: Chosen.show(row.source.name)
        }
      }
    }
  }
}
