import QtQuick
import "../kit"

// The engines for one job, and under the chosen one whatever it still needs.
Picker {
  id: root

  required property var engines
  property bool mayBeSilent: false
  readonly property var engine: root.engines.find(engine => root.value === "auto" ? engine.in_use : engine.name === root.value) ?? null
  // With none in use, automatic is one download away from the first that has a model.
  readonly property var wanted: (root.engine ?? (root.value === "auto" ? root.engines.find(engine => engine.model) : null))?.model ?? null
  readonly property string problem: root.engine ? root.engine.problem ?? ""
    : root.value === "auto" && root.engines.length > 0 ? "No local engine is ready. Open this to see what each needs." : ""

  head.detail: root.open || root.wanted ? "" : Look.sentence(root.problem) || (root.engine ? root.engine.local ? "Stays on this machine" : "Goes to the provider" : "")
  head.detailColor: root.problem ? Look.urgent : Look.dim
  options: [{ value: "auto", title: root.value === "auto" && root.engine ? `Automatic: ${root.engine.title}` : "Automatic", detail: "The first local one that is ready" }]
    .concat(root.engines.filter(engine => engine.name !== "none").map(engine => ({ value: engine.name, title: engine.title, detail: Look.sentence(engine.problem ?? ""), note: engine.local ? "local" : "cloud" })))
    .concat(root.mayBeSilent ? [{ value: "none", title: "None", detail: "Captions alone" }] : [])

  ModelRow {
    width: root.width
    wanted: root.wanted
  }

  KeyRow {
    width: root.width
    visible: provider !== ""
    title: "Key"
    provider: root.engine?.key_name ?? ""
  }
}
