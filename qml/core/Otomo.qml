pragma Singleton

import QtQuick
import Quickshell
import Quickshell.Hyprland

// What every bar icon and the panel share. It is a singleton because a widget
// cannot reach its plugin's service under a third-party bar.
Singleton {
  id: root

  readonly property var tabs: [
    { name: "ask", title: "Ask" },
    { name: "digest", title: "Digest" },
    { name: "activity", title: "Activity" },
    { name: "settings", title: "Settings" }
  ]

  // The daemon's state.
  readonly property var status: (Daemon.serving ? statusQuery.result : null) ?? ({})
  readonly property string model: root.status.model ?? ""
  readonly property bool needsModel: root.status.model === ""
  readonly property bool working: root.status.working ?? false
  readonly property int unread: root.status.unread ?? 0
  readonly property string configProblem: root.status.config_problem ?? ""
  readonly property bool reducedMotion: statusQuery.result?.reduced_motion ?? false
  readonly property var quickActions: root.status.quick_actions ?? []
  readonly property string aside: root.clipping ? "hide" : root.card ? "" : root.yielding ? "keyboard" : root.status.aside ?? ""
  property var cards: []
  readonly property var card: root.cards[0] ?? null

  readonly property string mood: root.card ? "approval"
    : ["needs-go", "failed", "retrying", "outdated"].includes(Daemon.phase) || root.configProblem ? "fault"
    : acted.running ? "acted"
    : root.working || Daemon.phase === "building" ? "working"
    : root.unread > 0 ? "unread"
    : "idle"

  // The panel's state.
  property var widgets: []
  property Item host: null
  readonly property bool opened: root.host !== null
  // drawn waits for the panel's first frame.
  property bool drawn: false
  property bool openedForCard: false
  // yielding gives up the keyboard, for a page that has a window focused.
  property bool yielding: false
  // clips counts the calls that wait for the user to point. The panel hides meanwhile.
  property int clips: 0
  readonly property bool clipping: root.clips > 0
  // primed has the hidden panel's window wait, empty, over the overlay.
  property bool primed: false
  property string asideTaken: ""
  property bool voiceInSight: false
  property string tab: "ask"
  property list<string> trail
  readonly property string page: root.trail[root.trail.length - 1] ?? root.tab
  property string draft: ""
  property string message: ""
  property bool messageIsError: false

  signal chatLeft()

  function open(tab: string): void {
    const monitor = Hyprland.focusedMonitor?.name
    // A hidden bar has no icon in sight, and its panel must open all the same.
    const inSight = root.widgets.filter(widget => widget.monitor !== "" && widget.visible)
    const placed = inSight.length > 0 ? inSight : root.widgets
    const named = root.tabs.some(known => known.name === tab) ? tab : ""
    if (!root.opened) root.showOn(placed.find(widget => widget.monitor === monitor) ?? placed[0] ?? null, named)
    else if (named) root.showTab(named)
  }

  function showOn(widget: Item, tab: string): void {
    if (Daemon.phase === "stopped") Daemon.prepare("--prepare")
    root.showTab(tab || (root.mood === "unread" ? "digest" : "ask"))
    root.openedForCard = root.card !== null
    root.host = widget
  }

  function close(): void {
    root.host = null
    root.asideTaken = ""
  }

  function showTab(name: string): void {
    root.tab = name
    root.trail = []
  }

  function enter(page: string): void {
    root.trail = root.trail.filter(other => other !== page).concat(page)
  }

  function back(): void {
    if (root.trail.length > 0) root.trail = root.trail.slice(0, -1)
    else root.close()
  }

  function report(result: var, error: string): void {
    root.messageIsError = error !== ""
    root.message = error || (result?.message ?? "")
  }

  // act sends an intent and shows how it went. then, if given, gets a result.
  function act(method: string, params: var, then: var): void {
    root.message = ""
    Daemon.call(root, method, params, (result, error) => {
      root.report(result, error)
      if (!error && then) then(result)
    })
  }

  // withKeys adds the providers' keys that the shell has in its environment.
  function withKeys(params: var): var {
    const keys = {}
    for (const name of root.status.key_variables ?? []) keys[name] = Quickshell.env(name) ?? ""
    return Object.assign({ keys: keys }, params)
  }

  // A question that the daemon does not take goes back into the composer.
  function ask(text: string): void {
    if (root.needsModel) {
      root.draft = text
      root.enter("connect")
      return
    }
    const typed = root.draft === text
    if (typed) root.draft = ""
    Daemon.call(root, "chat.ask", root.withKeys({ text: text }), (_, error) => {
      root.report(null, error)
      if (error && typed) root.draft = text + root.draft
    })
  }

  // The panel is made while the user aims, so that it is ready when they have.
  function clip(): void {
    const wasOpen = root.opened
    root.clips++
    root.primed = false
    root.open("ask")
    Daemon.call(root, "clip.take", {}, (outcome, error) => {
      if (error || outcome.attached) root.open("ask")
      else if (!wasOpen && root.clips === 1) root.close()
      if (--root.clips === 0) root.primed = false
      root.report(null, error)
    })
  }

  function openChat(id: string): void {
    root.act("chat.open", { id: id }, () => root.chatLeft())
    root.showTab("ask")
  }

  function newChat(): void {
    root.draft = ""
    root.openChat("")
  }

  // A panel that opened for a card closes with it, which gives the focus back.
  function answer(id: string, choice: string): void {
    if (root.openedForCard && root.cards.length === 1 && !root.working) root.close()
    root.act("card.answer", { id: id, choice: choice }, null)
  }

  function reportPresence(): void { Daemon.send("panel.presence", { open: root.opened, aside: root.asideTaken, voice: root.voiceInSight }) }

  onOpenedChanged: root.reportPresence()
  onAsideTakenChanged: root.reportPresence()
  onVoiceInSightChanged: root.reportPresence()
  onWorkingChanged: if (!root.working && root.page === "ask") root.message = ""
  onPageChanged: root.message = ""
  onHostChanged: root.message = ""

  Query {
    id: statusQuery

    method: "panel.status"
    topics: ["status"]
  }

  Timer {
    id: acted

    interval: 900
  }

  Connections {
    function onChanged(topic: string): void {
      if (topic === "acted") acted.restart()
    }

    function onPushed(event: var): void {
      const others = root.cards.filter(card => card.id !== event.card?.id)
      root.cards = event.type === "card" ? others.concat([event.card]) : others
    }

    function onServingChanged(): void {
      if (Daemon.serving) root.reportPresence()
      else root.cards = []
    }

    target: Daemon
  }
}
