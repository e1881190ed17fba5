import "../kit"

// One entry of the activity log. Its arguments show only when it is expanded.
ListRow {
  id: root

  required property var entry
  property bool expanded: false
  readonly property string key: `${root.entry.ts} ${root.entry.tool}`
  readonly property bool ok: root.entry.outcome === "ok"
  readonly property bool refused: root.entry.outcome === "refused" || root.entry.outcome === "cancelled"

  function particulars(): string {
    const ending = [root.entry.outcome, root.entry.consent, root.entry.effect, `${root.entry.ms} ms`].filter(Boolean).join(" · ")
    return [root.entry.args?.join(" "), root.entry.target, ending.replace(/_/g, " ")].filter(Boolean).join("\n")
  }

  icon: root.ok ? Icons.check : root.refused ? Icons.refused : Icons.close
  iconColor: root.ok ? Look.accent : root.refused ? Look.dim : Look.urgent
  title: root.entry.route ?? root.entry.tool ?? ""
  detail: root.expanded ? root.particulars() : ""
  detailLines: 12
  note: `${root.entry.caller} · ${Look.when(root.entry.ts ?? "")}`
}
