import "../kit"

// One notification that was kept.
ListRow {
  id: root

  required property var modelData

  width: parent.width
  title: root.modelData.title || root.modelData.name
  titleLines: 2
  detail: [root.modelData.body, [root.modelData.name, root.modelData.when, root.modelData.url].filter(Boolean).join(" · ")].filter(Boolean).join("\n")
  detailLines: 6
}
