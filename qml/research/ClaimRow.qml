pragma ComponentBehavior: Bound

import QtQuick
import "../kit"

// A claim or a change to one, which opens onto the words that bear it out.
Fold {
  id: root

  required property var modelData
  readonly property string kind: root.modelData.kind ?? ""

  row.icon: ({ new: Icons.plus, changed: Icons.edit, retired: Icons.minus })[root.kind] ?? ""
  row.iconColor: Look.accent
  row.title: (root.kind === "retired" ? "No longer so: " : "") + root.modelData.statement
  row.titleLines: root.open ? 20 : 3
  row.detail: [root.modelData.significance, root.modelData.before && "Was: " + root.modelData.before].filter(Boolean).join("\n")
  onToggled: root.open = !root.open

  Repeater {
    model: root.open ? root.modelData.evidence : null

    ListRow {
      required property var modelData

      width: root.width
      icon: Icons.open
      title: modelData.title
      detail: `“${modelData.quote}”\n${Desk.site(modelData.url)} · read ${Look.when(modelData.read)}`
      detailLines: 20
      onClicked: Desk.visit(modelData.url)
    }
  }
}
