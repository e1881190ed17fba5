pragma Singleton

import QtQuick
import Quickshell
import "../core"

// What the digest's pages are about, and what was typed into them. A page is
// destroyed as another opens, so this is what it comes back to.
Singleton {
  id: root

  property int digest: 0
  property int entry: 0
  property var offer: ({})
  // thread is { subject, label }, or null for every subject.
  property var thread: null
  property var rule: ({})
  property bool byHand: false
  property string ruleWords
  property var template: ({})
  property string templateWords
  // edits holds each template's unsaved text, by id.
  property var edits: ({})

  function read(id: int): void {
    root.digest = id
    root.entry = 0
    Otomo.enter("reader")
  }

  function readUnread(): void {
    Daemon.call(root, "digest.home", {}, home => {
      const unread = home?.digests?.find(digest => digest.unread)
      if (unread && Otomo.page === "digest") root.read(unread.id)
    })
  }

  function showThread(thread: var): void {
    root.thread = thread
    Otomo.enter("timeline")
  }

  function showOffer(offer: var): void {
    root.offer = offer
    Otomo.enter("handoff")
  }

  // A name that the daemon made from the rule's words would not follow an edit.
  function showRule(view: var, byHand: bool): void {
    const made = view.words.startsWith(view.rule.name.replace(/…$/, ""))
    root.rule = Object.assign({}, view.rule, made ? { name: "" } : {})
    root.byHand = byHand
    Otomo.enter("rule")
  }

  function showTemplate(template: var): void {
    root.template = template
    Otomo.enter("template")
  }

  function showDraft(draft: var): void {
    if (draft.template) root.showTemplate(draft.template)
    else if (draft.handoff) root.showOffer(Object.assign({ reason: draft.text }, draft.handoff))
    else Otomo.report(null, draft.text)
  }

  // A compositor focuses no window while the panel holds the keyboard.
  function visit(button: var): void {
    released.button = button
    Otomo.yielding = true
    released.restart()
  }

  Timer {
    id: released

    property var button

    interval: 100
    onTriggered: Daemon.call(root, released.button.method, released.button.params, (result, error) => {
      Otomo.yielding = false
      Otomo.report(result, error)
    })
  }
}
