pragma ComponentBehavior: Bound

import QtQuick
import "../core"
import "../kit"

// What the digest remembers: event by event, by subject, or as spans that grow with age.
FocusScope {
  id: root

  property string view: "Events"
  // zoom holds the spans that were opened, and pages where each older page of events starts.
  property var zoom: []
  property var pages: []
  readonly property bool searching: list.query.trim() !== ""
  readonly property var span: root.zoom[root.zoom.length - 1] ?? null
  readonly property var views: ["Events", "Subjects", "Memory"]
  readonly property string shown: root.searching && root.view === "Memory" ? "Events" : root.view
  readonly property string within: root.shown === "Memory" ? root.span?.when ?? ""
    : root.shown === "Events" ? [Place.thread?.label, root.pages.length > 0 ? "older" : ""].filter(Boolean).join(" · ")
    : ""
  readonly property var items: ({
    Events: (events.result?.episodes ?? []).concat(events.result?.next ? [{ next: events.result.next }] : []),
    Subjects: (events.result?.threads ?? []).filter(thread => thread.label.toLowerCase().includes(list.query.trim().toLowerCase())),
    Memory: memory.result ?? []
  })[root.shown]

  function show(view: string): void {
    root.view = view
    root.zoom = []
    root.pages = []
    list.cursor = 0
    list.forceActiveFocus()
  }

  function describe(item: var): var {
    const count = `${item.episodes} ${item.episodes === 1 ? "event" : "events"}`
    if (item.next) return { title: "Older events…" }
    if (item.kind) return { title: item.summary, detail: item.summary.includes(item.label) ? item.kind : `${item.kind} · ${item.label}`, note: item.when }
    if (item.subject) return { title: item.label, note: count }
    return { title: item.summary, detail: `${item.when} · ${count}`, note: item.opens ? Icons.forward : "" }
  }

  function choose(item: var): void {
    if (item.next) {
      root.pages = root.pages.concat([item.next])
    } else if (item.opens) {
      root.zoom = root.zoom.concat([item])
    } else if (item.digest && (Place.thread || !item.subject)) {
      Place.read(item.digest)
      return
    } else if (item.subject) {
      Place.thread = { subject: item.subject, label: item.label }
      list.query = ""
      root.show("Events")
    } else {
      return
    }
    list.cursor = 0
  }

  function widen(): void {
    if (root.shown === "Memory") root.zoom = root.zoom.slice(0, -1)
    else if (root.pages.length > 0) root.pages = root.pages.slice(0, -1)
    else Place.thread = null
  }

  implicitHeight: list.y + list.implicitHeight

  onSearchingChanged: root.pages = []

  // A thread that Why this? led to goes back to its entry.
  Keys.onEscapePressed: event => {
    event.accepted = root.within !== "" && (root.zoom.length + root.pages.length > 0 || !Otomo.trail.includes("reader"))
    if (event.accepted) root.widen()
  }
  Keys.onTabPressed: event => {
    event.accepted = event.modifiers === Qt.NoModifier
    if (event.accepted) root.show(root.views[(root.views.indexOf(root.view) + 1) % root.views.length])
  }

  Query {
    id: events

    method: "digest.timeline"
    params: ({ text: root.shown === "Events" ? list.query.trim() : "", subject: Place.thread?.subject ?? "", before: root.pages[root.pages.length - 1] ?? 0 })
    topics: ["digest"]
  }

  Query {
    id: memory

    method: "digest.memory"
    params: ({ id: root.span?.id ?? "" })
    topics: ["digest"]
  }

  Column {
    id: head

    width: root.width
    spacing: Look.space(6)

    Row {
      spacing: Look.space(4)

      Repeater {
        model: root.views

        Quiet {
          required property string modelData

          focusable: false
          text: modelData
          tooltipText: "Tab"
          selected: root.view === modelData
          onClicked: root.show(modelData)
        }
      }
    }

    ListRow {
      width: root.width
      visible: root.within !== ""
      activeFocusOnTab: false
      color: Look.fill
      icon: Icons.back
      title: root.within
      onClicked: root.widen()
    }
  }

  SearchPage {
    id: list

    anchors.fill: parent
    anchors.topMargin: head.height + Look.space(8)
    focus: true
    placeholder: root.view === "Subjects" ? "Find a subject" : "Search what is remembered"
    items: root.items
    problem: root.shown === "Memory" ? memory.error : events.error
    emptyIcon: Icons.history
    emptyText: events.loaded ? "Nothing is remembered yet." : ""
    titleLines: root.shown === "Memory" ? 5 : 3
    describe: item => root.describe(item)
    onChosen: item => root.choose(item)
  }
}
