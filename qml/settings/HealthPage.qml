pragma ComponentBehavior: Bound

import QtQuick
import "../core"
import "../kit"

// What `otomo doctor` says, with whatever needs mending first.
FocusScope {
  id: root

  readonly property var checks: ["broken", "missing", "ok"].reduce((all, health) => all.concat((doctor.result ?? []).filter(check => check.health === health)), [])

  implicitHeight: scroller.implicitHeight

  Query {
    id: doctor

    method: "doctor"
    params: Otomo.withKeys({})
    topics: ["settings"]
  }

  Scroller {
    id: scroller

    anchors.fill: parent
    focus: true

    Empty {
      width: parent.width
      visible: root.checks.length === 0
      icon: Icons.search
      text: doctor.error || "Checking…"
    }

    Repeater {
      model: root.checks

      ListRow {
        required property var modelData
        readonly property bool ok: modelData.health === "ok"

        width: parent.width
        icon: ok ? Icons.check : modelData.health === "broken" ? Icons.fault : Icons.minus
        iconColor: ok ? Look.accent : modelData.health === "broken" ? Look.urgent : Look.dim
        title: modelData.name
        note: ok ? modelData.detail : ""
        detail: ok ? "" : [modelData.detail, modelData.fix].filter(Boolean).join("\n→ ")
        detailLines: 8
      }
    }
  }
}
