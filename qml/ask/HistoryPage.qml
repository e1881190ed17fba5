import "../core"
import "../kit"

// Saved conversations, the latest first.
SearchPage {
  id: root

  placeholder: "Search questions and answers"
  items: history.result ?? []
  problem: history.error
  emptyIcon: Icons.history
  emptyText: history.loaded ? "No conversations yet." : ""
  removeHint: "Again to delete"
  describe: match => ({
    title: match.title,
    detail: match.snippet && match.snippet !== match.title ? match.snippet : usage.result?.[match.conversation] ?? "",
    note: Look.when(match.time)
  })

  onChosen: match => Otomo.openChat(match.conversation)
  onRemoved: match => history.change("history.delete", { ids: [match.conversation] })

  Query {
    id: history

    method: "chat.history"
    params: ({ text: root.query.trim() })
  }

  Query {
    id: usage

    method: "history.usage"
  }
}
