pragma ComponentBehavior: Bound

import QtQuick
import "../core"
import "../kit"

// The personal apps and the user's MCP servers: a switch each, how it stands, and what it needs.
// The models are counts, so that a row keeps the keyboard focus when it changes.
FocusScope {
  id: root

  readonly property var packs: listing.result ?? []
  readonly property int firstServer: root.packs.findIndex(pack => pack.server)

  implicitHeight: scroller.implicitHeight

  Query {
    id: listing

    method: "pack.list"
    topics: ["settings"]
  }

  Scroller {
    id: scroller

    anchors.fill: parent
    focus: true

    Empty {
      width: parent.width
      visible: root.packs.length === 0
      icon: Icons.search
      text: listing.error || "Checking…"
    }

    Repeater {
      model: root.packs.length

      Column {
        id: entry

        required property int index
        readonly property var pack: root.packs[entry.index] ?? ({})
        readonly property var settings: entry.pack.settings ?? []
        readonly property bool lacking: !!entry.pack.on && !entry.pack.ready

        width: parent.width

        Heading {
          visible: entry.index === root.firstServer
          text: "Your MCP servers"
        }

        ListRow {
          width: entry.width
          icon: entry.pack.ready ? Icons.check : entry.lacking ? Icons.fault : Icons.minus
          iconColor: entry.pack.ready ? Look.accent : Look.dim
          title: entry.pack.title ?? ""
          detail: entry.lacking ? `${entry.pack.about}\n${entry.pack.status}\n→ ${Look.sentence(entry.pack.hint)}`
            : entry.pack.on ? `${entry.pack.about} · ${entry.pack.status}`
            : entry.pack.about ?? ""
          detailLines: 8
          onClicked: {
            forceActiveFocus()
            listing.change("pack.switch", { id: entry.pack.id, on: !entry.pack.on })
          }

          Switch { checked: !!entry.pack.on }
        }

        Repeater {
          model: entry.settings.length

          SettingRow {
            required property int index

            width: entry.width
            icon: " "
            row: entry.settings[index] ?? ({})
            onIntended: (method, params) => listing.change(method, params)
          }
        }
      }
    }

    ListRow {
      width: parent.width
      visible: root.packs.length > 0
      icon: Icons.retry
      title: listing.busy ? "Checking…" : "Check again"
      detail: root.firstServer < 0 ? "Add your own MCP servers under [mcp_servers] in config.toml" : ""
      detailLines: 2
      onClicked: listing.refresh()
    }
  }
}
