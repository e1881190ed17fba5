pragma ComponentBehavior: Bound

import QtQuick
import "../core"
import "../kit"

// One thing to know. It opens to its buttons, its sources and why it is here.
Fold {
  id: root

  required property var entry
  readonly property var actions: root.entry.actions ?? []
  // showing is "sources", "why" or nothing.
  property string showing

  signal marked()

  function press(button: var): void {
    if (!button) return
    root.row.forceActiveFocus()
    if (button.method === "digest.handoff.offer") {
      Otomo.act(button.method, button.params, offer => Place.showOffer(offer))
      return
    }
    if (root.open) root.toggled()
    Daemon.call(root, button.method, button.params, (_, error) => {
      Otomo.report(null, error)
      root.marked()
    })
  }

  // mark presses the first button that the daemon offers for one of some marks.
  function mark(marks: var): void { root.press(root.actions.find(button => marks.includes(button.params.mark))) }

  function show(what: string): void {
    root.showing = root.open && root.showing === what ? "" : what
    Place.entry = root.entry.id
  }

  open: Place.entry === root.entry.id
  row.title: root.entry.headline ?? ""
  row.titleLines: 4
  row.detail: [
    root.entry.status ? "" : root.entry.explanation,
    "— " + [root.entry.status, (root.entry.sources ?? []).join(", "), root.entry.feedback?.replace("-", " ")].filter(Boolean).join(" · ")
  ].filter(Boolean).join("\n")
  row.detailLines: 8
  row.opacity: root.entry.status && !root.open && !root.row.hasCursor ? 0.7 : 1
  row.trailing: [
    IconButton {
      opacity: root.row.hasCursor && !root.entry.status ? 1 : 0
      enabled: !root.entry.status
      focusable: false
      iconText: Icons.snooze
      tooltipText: "Snooze  S"
      onClicked: root.mark(["snooze"])
    },
    IconButton {
      opacity: root.row.hasCursor ? 1 : 0
      focusable: false
      iconText: root.entry.status ? Icons.undo : Icons.check
      tooltipText: root.entry.status ? "Reopen  D" : "Done  D"
      onClicked: root.mark(["done", "reopen"])
    }
  ]

  onToggled: Place.entry = root.open ? 0 : root.entry.id
  onOpenChanged: if (!root.open) root.showing = ""

  Keys.onPressed: event => {
    if (event.isAutoRepeat || event.modifiers & (Qt.ControlModifier | Qt.AltModifier)) return
    const marks = ({
      [Qt.Key_D]: ["done", "reopen"],
      [Qt.Key_S]: ["snooze", "reopen"],
      [Qt.Key_Plus]: ["useful", "unrated"],
      [Qt.Key_Minus]: ["not-useful", "unrated"]
    })[event.key]
    if (marks) root.mark(marks)
    else if (event.key === Qt.Key_O) Place.visit({ method: "digest.entry.open", params: { id: root.entry.id } })
    else if (event.key === Qt.Key_W) root.show("why")
    else return
    event.accepted = true
  }

  Buttons {
    rows: root.open ? root.actions : []
    onChosen: button => root.press(button)

    Action {
      text: "Sources"
      primary: root.showing === "sources"
      onClicked: root.show("sources")
    }

    Action {
      text: "Why this?"
      primary: root.showing === "why"
      onClicked: root.show("why")
    }
  }

  Loader {
    width: root.width
    active: root.showing !== ""
    visible: active
    sourceComponent: Grounds {
      entry: root.entry
      why: root.showing === "why"
    }
  }
}
