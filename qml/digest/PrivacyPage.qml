pragma ComponentBehavior: Bound

import QtQuick
import "../core"
import "../kit"

// What is kept of each source, and who may read it.
Page {
  id: root

  readonly property string wanted: search.text.trim()
  readonly property var sources: (privacy.result ?? []).filter(source => `${source.name} ${source.source}`.toLowerCase().includes(root.wanted.toLowerCase()))
  readonly property var meanings: ({
    ignore: "Nothing is kept.",
    count: "Only how many came is kept.",
    digest: "Its text is kept, less any secrets, and goes into digests.",
    agent: "As Digest, and you may send its entries to your agent."
  })
  property string opened

  function choice(label: string, mode: string, confirm: string): var {
    return { button: label, method: "digest.privacy.set", params: { source: root.wanted, mode: mode }, confirm: confirm }
  }

  problem: privacy.error

  Component.onCompleted: search.focus = true

  head: Field {
    id: search

    width: parent.width
    placeholderText: "Find a source, or name an app or a site"
  }

  Query {
    id: privacy

    method: "digest.privacy.list"
    topics: ["digest"]
  }

  Empty {
    width: parent.width
    visible: privacy.loaded && root.sources.length === 0
    icon: Icons.privacy
    text: root.wanted ? "It has not been seen yet. You can choose for it now." : "No source has sent a notification yet."
  }

  Buttons {
    visible: root.wanted !== "" && root.sources.length === 0
    rows: [root.choice("Ignore", "ignore", "Keep nothing of it, and erase anything that is kept?"), root.choice("Digest", "digest", "")]
    onChosen: button => Otomo.act(button.method, button.params, source => {
      root.opened = source.source
      search.text = source.source
      search.forceActiveFocus()
    })
  }

  Repeater {
    model: root.sources.length

    Fold {
      id: fold

      required property int index
      readonly property var source: root.sources[fold.index] ?? ({})

      open: root.opened === fold.source.source
      row.title: fold.source.name ?? ""
      row.detail: fold.source.detail ?? ""
      row.trailing: Caption {
        text: fold.source.label ?? ""
        color: ["digest", "agent"].includes(fold.source.mode) ? Look.accent : Look.dim
      }
      onToggled: root.opened = fold.open ? "" : fold.source.source

      Words {
        text: root.meanings[fold.source.mode] ?? ""
        color: Look.dim
      }

      Buttons {
        rows: fold.open ? fold.source.modes : []
        onChosen: button => {
          fold.row.forceActiveFocus()
          privacy.change(button.method, button.params)
        }
      }
    }
  }
}
