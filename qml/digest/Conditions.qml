import QtQuick
import "../kit"

// What a rule matches, or what it makes an exception of.
Column {
  id: root

  required property var match
  required property var choices

  signal edited(var match)

  function set(field: string, values: var): void { root.edited(Object.assign({}, root.match, { [field]: values })) }

  function type(field: string, text: string): void { root.set(field, text.split(",").map(value => value.trim()).filter(Boolean)) }

  function typed(field: string): string { return (root.match[field] ?? []).join(", ") }

  width: parent.width
  spacing: Look.space(6)

  Line {
    name: "Sources"
    placeholder: (root.choices.sources ?? []).filter(source => /^[\w.:-]+$/.test(source)).slice(0, 4).join(", ")
    initial: root.typed("sources")
    onEdited: text => root.type("sources", text)
  }

  Line {
    name: "From"
    placeholder: "People or conversations, with commas"
    initial: root.typed("from")
    onEdited: text => root.type("from", text)
  }

  Line {
    name: "About"
    placeholder: "A pull request, an incident"
    initial: root.typed("entities")
    onEdited: text => root.type("entities", text)
  }

  Line {
    name: "Contains"
    placeholder: "Words"
    initial: root.typed("contains")
    onEdited: text => root.type("contains", text)
  }

  Picks {
    name: "Kind"
    options: root.choices.intents ?? []
    values: root.match.intents ?? []
    onPicked: (_, values) => root.set("intents", values)
  }

  Picks {
    name: "Urgency"
    options: root.choices.urgencies ?? []
    values: root.match.urgencies ?? []
    onPicked: (_, values) => root.set("urgencies", values)
  }
}
