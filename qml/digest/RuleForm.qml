pragma ComponentBehavior: Bound

import QtQuick
import "../core"
import "../kit"

// Every field of Place.rule. The daemon checks them.
Column {
  id: root

  readonly property var choices: offered.result ?? ({})

  function set(fields: var): void { Place.rule = Object.assign({}, Place.rule, fields) }

  // What is no number is sent as one that the daemon refuses, with the range that it takes.
  function number(text: string): int { return /^\d{0,6}$/.test(text.trim()) ? Number(text) : -1 }

  spacing: Look.space(6)

  Query {
    id: offered

    method: "digest.rule.choices"
  }

  Picks {
    name: "Action"
    options: root.choices.actions ?? []
    values: [Place.rule.action]
    onPicked: action => root.set({ action: action })
  }

  Line {
    visible: Place.rule.action === "hold"
    name: "Minutes"
    placeholder: "60"
    initial: Place.rule.hold_minutes || ""
    onEdited: text => root.set({ hold_minutes: root.number(text) })
  }

  Picks {
    visible: Place.rule.action === "digest"
    name: "Template"
    options: root.choices.templates ?? []
    values: [Place.rule.template]
    onPicked: template => root.set({ template: template === Place.rule.template ? "" : template })
  }

  Conditions {
    match: Place.rule.match ?? ({})
    choices: root.choices
    onEdited: match => root.set({ match: match })
  }

  Line {
    name: "Hours"
    placeholder: "18:00-09:00"
    initial: Place.rule.hours ?? ""
    onEdited: text => root.set({ hours: text.trim() })
  }

  Picks {
    name: "Days"
    options: root.choices.days ?? []
    values: Place.rule.days ?? []
    onPicked: (_, days) => root.set({ days: days })
  }

  Line {
    name: "Priority"
    placeholder: "0 to 100; the highest wins"
    initial: Place.rule.priority
    onEdited: text => root.set({ priority: root.number(text) })
  }

  Line {
    name: "Name"
    placeholder: "Optional"
    initial: Place.rule.name ?? ""
    onEdited: text => root.set({ name: text })
  }

  ListRow {
    width: root.width
    title: "With an exception"
    onClicked: root.set({ unless: Place.rule.unless ? undefined : {} })

    Switch { checked: !!Place.rule.unless }
  }

  Loader {
    width: root.width
    active: !!Place.rule.unless
    visible: active
    sourceComponent: Conditions {
      match: Place.rule.unless ?? ({})
      choices: root.choices
      onEdited: match => root.set({ unless: match })
    }
  }
}
