pragma ComponentBehavior: Bound

import QtQuick
import "../core"
import "../kit"

// The first visit: the sources seen so far, each one click from Digest.
Column {
  id: root

  property var sources: []

  // A source keeps its place as the counts change, so that no other slips under the pointer.
  function list(fresh: var): void {
    const order = root.sources.concat(fresh).map(known => known.source)
    root.sources = Array.from(fresh).sort((a, b) => order.indexOf(a.source) - order.indexOf(b.source))
  }

  Query {
    id: privacy

    method: "digest.privacy.list"
    topics: ["digest"]
    onResultChanged: root.list(privacy.result ?? [])
  }

  Heading { text: "Choose what goes into digests" }

  Words {
    bottomPadding: Look.space(8)
    text: "Notifications are only counted. Allow a source, and what it says from then on is kept for digests."
    color: Look.dim
  }

  Repeater {
    model: root.sources.length

    ListRow {
      id: row

      required property int index
      readonly property var source: root.sources[row.index] ?? ({})

      width: root.width
      title: row.source.name ?? ""
      detail: row.source.detail ?? ""
      detailLines: 2
      onClicked: if (row.source.allow) privacy.change(row.source.allow.method, row.source.allow.params)

      Action {
        focusable: false
        bordered: !!row.source.allow
        iconText: row.source.allow ? Icons.plus : Icons.check
        text: row.source.allow?.button ?? row.source.label ?? ""
        foreground: row.source.allow ? Look.text : Look.accent
        onClicked: row.clicked()
      }
    }
  }
}
