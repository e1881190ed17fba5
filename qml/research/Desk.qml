pragma Singleton

import QtQuick
import Quickshell
import "../core"

// The topic that is open, and its form while it is being filled in.
Singleton {
  id: root

  property int topic: 0
  // form is the topic as edited, or null. choices are the values of its fields.
  property var form: null
  property var choices: ({})

  function show(topic: int): void {
    root.topic = topic
    root.form = null
    Otomo.enter("topic")
  }

  function edit(topic: var): void {
    root.topic = topic.id
    root.form = root.spec(topic, {})
    Otomo.enter("topic")
  }

  // spec returns what the user chose of a topic, with some changes.
  function spec(topic: var, changes: var): var {
    const chosen = {}
    for (const field of Object.keys(root.choices.defaults)) chosen[field] = topic[field]
    return Object.assign(chosen, changes)
  }

  function visit(url: string): void { Otomo.act("research.open", { url: url }, () => Otomo.close()) }

  function site(url: string): string { return url.split("/")[2].replace(/^www\./, "") }
}
