pragma ComponentBehavior: Bound

import QtQuick
import "../core"
import "../kit"

// One source: its health, switch, setup, categories and permissions.
Page {
  id: root

  readonly property var source: query.result ?? ({ health: "off", categories: [], permissions: [] })
  property int pending: 0

  function send(method: string, params: var, then: var): void {
    root.pending++
    Otomo.message = ""
    Daemon.call(root, method, Object.assign({ name: Chosen.name }, params), (result, error) => {
      root.pending--
      Otomo.report(result, error)
      if (!error && then) then()
      else if (error) query.refresh()
    })
  }

  problem: query.error

  head: [
    Hero {
      width: parent.width
      icon: Chosen.glyph(root.source.health)
      tint: Chosen.tint(root.source.health)
      title: root.source.title ?? ""
      meta: root.pending > 0 ? "Checking…" : Chosen.word(root.source.health) + (root.source.synced ? " · synced " + Look.when(root.source.synced) : "")
    },
    Words {
      text: Chosen.status(root.source)
      color: root.source.health === "failed" ? Look.urgent : Look.dim
    }
  ]

  foot: [
    Divider {},
    Buttons {
      rows: [{ button: "Check status", method: "source.check" }]
        .concat(root.source.enabled ? [{ button: "Sync now", method: "source.sync" }] : [])
        .concat(root.source.group === "custom" ? [{ button: "Delete", method: "connector.delete", confirm: "Delete it, with its setup and its secrets?" }] : [])
      onChosen: button => root.send(button.method, {}, () => {
        if (button.confirm) Otomo.back()
        else query.refresh()
      })
    }
  ]

  Query {
    id: query

    method: "source.get"
    params: ({ name: Chosen.name })
    topics: ["sources", "settings"]
  }

  ListRow {
    width: parent.width
    title: "Feed the digest"
    detail: root.source.description ?? ""
    detailLines: 4
    onClicked: root.send("source.switch", { on: !root.source.enabled }, null)

    Switch { checked: root.source.enabled ?? false }
  }

  Setup {
    source: root.source
    onIntended: (method, params, then) => root.send(method, params, then)
  }

  Heading {
    visible: root.source.categories.length > 0
    text: "Categories"
  }

  Repeater {
    model: root.source.categories.length

    ListRow {
      id: row

      required property int index
      readonly property var category: root.source.categories[row.index] ?? ({})

      width: parent.width
      title: row.category.label ?? ""
      detail: row.category.description ?? ""
      detailLines: 3
      onClicked: root.send("source.switch", { category: row.category.id, on: !row.category.on }, null)

      Switch { checked: row.category.on ?? false }
    }
  }

  Heading {
    visible: root.source.permissions.length > 0
    text: "Permissions"
  }

  Words {
    text: root.source.permissions.join("\n").replace(/`/g, "")
    color: Look.dim
    font.pixelSize: Look.caption
    lineHeight: 1.2
  }
}
