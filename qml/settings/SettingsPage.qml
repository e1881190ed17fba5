pragma ComponentBehavior: Bound

import QtQuick
import "../core"
import "../kit"

// Draws the daemon's schema, and knows nothing of what is in it. The models are
// counts, so that a row keeps the keyboard focus when its value changes.
Page {
  id: root

  readonly property var sections: schema.result ?? []
  readonly property var words: search.text.toLowerCase().split(/\s+/)

  function matches(section: var, row: var): bool {
    const text = [section?.title, row.label, row.help, row.key].join(" ").toLowerCase()
    return root.words.every(word => text.includes(word))
  }

  problem: schema.error

  Component.onCompleted: search.focus = true
  // A page that was come back to starts afresh the next time.
  Component.onDestruction: if (Otomo.trail.length === 0) Bookmark.keep("", "", 0)

  head: Field {
    id: search

    width: parent.width
    placeholderText: "Find a setting"
    Component.onCompleted: search.text = Bookmark.query
  }

  Query {
    id: schema

    method: "settings.list"
    topics: ["settings", "install", "mcp"]
  }

  Empty {
    width: parent.width
    visible: !!schema.result && !root.sections.some(section => section.rows.some(row => root.matches(section, row)))
    icon: Icons.search
    text: "Nothing matches."
  }

  Repeater {
    model: root.sections.length

    Column {
      id: section

      required property int index
      readonly property var rows: root.sections[section.index]?.rows ?? []
      readonly property var found: section.rows.map(row => root.matches(root.sections[section.index], row))

      width: parent.width
      visible: section.found.includes(true)

      Heading {
        topPadding: Look.space(section.y === 0 ? 2 : 14)
        text: root.sections[section.index]?.title ?? ""
      }

      Repeater {
        model: section.rows.length

        SettingRow {
          required property int index

          width: section.width
          visible: section.found[index] ?? false
          row: section.rows[index] ?? ({})
          onIntended: (method, params) => schema.change(method, params)
          onLeaving: Bookmark.keep(row.page, search.text, root.scroller.position)
          Component.onCompleted: if (row.page === Bookmark.page) root.scroller.resume(Bookmark.position, this)
        }
      }
    }
  }
}
