import "../core"
import "../kit"

// What Otomo remembers, and the way to have it forget.
SearchPage {
  id: root

  placeholder: "Search memory"
  items: facts.result ?? []
  problem: facts.error
  emptyIcon: Icons.memory
  emptyText: facts.loaded ? "Nothing yet. Ask Otomo to remember something." : ""
  removeHint: "Again to forget"
  titleLines: 4
  describe: fact => ({ title: fact.text, detail: [fact.project ?? fact.scope, fact.caller, Look.when(fact.created)].join(" · ") })

  onRemoved: fact => facts.change("memory.forget", { ids: [fact.id] })

  Query {
    id: facts

    method: "memory.list"
    params: ({ text: root.query.trim(), limit: 200 })
  }
}
