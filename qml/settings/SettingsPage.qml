pragma ComponentBehavior: Bound

import QtQuick
import "../core"
import "../kit"

// Draws the daemon's schema, and knows nothing of what is in it. The models are
// counts, so that a row keeps the keyboard focus when its value changes.
FocusScope {
  id: root

  readonly property var sections: schema.result ?? []

  implicitHeight: scroller.implicitHeight

  Query {
    id: schema

    method: "settings.list"
    topics: ["settings", "install", "mcp"]
  }

  Scroller {
    id: scroller

    anchors.fill: parent
    focus: true

    Notice {
      width: parent.width
      visible: schema.error !== ""
      text: schema.error
    }

    Repeater {
      model: root.sections.length

      Column {
        id: section

        required property int index
        readonly property var rows: root.sections[section.index]?.rows ?? []

        width: parent.width

        Heading {
          topPadding: Look.space(section.index === 0 ? 2 : 14)
          text: root.sections[section.index]?.title ?? ""
        }

        Repeater {
          model: section.rows.length

          SettingRow {
            required property int index

            width: section.width
            row: section.rows[index] ?? ({})
            onIntended: (method, params) => schema.change(method, params)
            onLeaving: Bookmark.keep(row.page, scroller.position)
            Component.onCompleted: if (row.page === Bookmark.page) scroller.resume(Bookmark.position, this)
          }
        }
      }
    }
  }
}
