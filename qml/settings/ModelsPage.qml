import "../core"
import "../kit"

// The models of every provider and coding agent: a short list, the one in use first, and all to a search.
SearchPage {
  id: root

  readonly property var all: models.result?.models ?? []
  readonly property var listed: root.query === "" ? models.result?.shortlist ?? [] : root.all
  readonly property var words: root.query.toLowerCase().split(/\s+/)

  placeholder: root.listed.length < root.all.length ? "Search all " + root.all.length + " models" : "Search models"
  // A provider may serve a name that it does not list.
  items: root.all.filter(name => name === Otomo.model)
    .concat(root.listed.filter(name => name !== Otomo.model))
    .filter(name => root.words.every(word => name.toLowerCase().includes(word)))
    .concat(/^\S+\/\S+$/.test(root.query) && !root.all.includes(root.query) ? [root.query] : [])
  problem: models.error || (models.result?.problems ?? []).join("\n")
  emptyIcon: Icons.otomo
  emptyText: models.loaded ? "No provider is connected. Settings has Providers and keys." : "Asking the providers…"
  describe: name => ({
    title: name.slice(name.indexOf("/") + 1),
    note: root.all.includes(name) ? name.split("/")[0] : "as typed",
    current: name === Otomo.model
  })

  onChosen: name => Otomo.act("chat.model", { id: name }, () => Otomo.showTab(Otomo.tab))

  Query {
    id: models

    method: "model.list"
    params: Otomo.withKeys({})
  }
}
