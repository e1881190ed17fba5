pragma ComponentBehavior: Bound

import QtQuick
import Quickshell.Io
import "../core"
import "../kit"

// What was done and by whom, what can be undone, what stands approved, and the MCP server.
FocusScope {
  id: root

  property var calls: []
  property bool stale: false
  // expanded names the one call that shows its arguments.
  property string expanded

  // The log is read by the command, which needs no daemon.
  function read(): void {
    root.stale = reader.running
    if (!reader.running) reader.exec(["bash", Daemon.launcher, "activity", "--json", "--limit", "40"])
  }

  implicitHeight: scroller.implicitHeight

  Component.onCompleted: root.read()

  Connections {
    function onChanged(topic: string): void {
      if (topic === "activity") root.read()
    }

    target: Daemon
  }

  Process {
    id: reader

    stdout: StdioCollector { id: printed }
    onRunningChanged: {
      if (reader.running) return
      root.calls = JSON.parse(printed.text || "[]").reverse()
      if (root.stale) root.read()
    }
  }

  Query {
    id: turns

    method: "undo.list"
    params: ({ limit: 3 })
    topics: ["activity"]
  }

  Query {
    id: grants

    method: "grant.list"
    topics: ["activity"]
  }

  Scroller {
    id: scroller

    anchors.fill: parent
    focus: true

    Notice {
      width: parent.width
      visible: Daemon.down
      text: "Otomo is not running. This is what its log holds."
    }

    McpServer { width: parent.width }

    Heading {
      visible: undoRows.count > 0
      text: "Can be undone"
    }

    Repeater {
      id: undoRows

      model: Daemon.serving ? turns.result : null

      ListRow {
        id: turn

        required property var modelData

        width: parent.width
        activeFocusOnTab: false
        title: turn.modelData.steps.join("; ")
        titleLines: 2
        detail: `Takes back what ${turn.modelData.caller} did, ${Look.when(turn.modelData.time)}`

        Action {
          text: "Undo"
          onClicked: turns.change("chat.undo", { id: turn.modelData.id })
        }
      }
    }

    Heading {
      visible: grantRows.count > 0
      text: "Standing approvals"
    }

    Repeater {
      id: grantRows

      model: Daemon.serving ? grants.result : null

      ListRow {
        id: grant

        required property var modelData

        width: parent.width
        activeFocusOnTab: false
        title: "May " + grant.modelData.words
        titleLines: 4
        detail: `${grant.modelData.caller} · ${grant.modelData.within ? "in one chat" : "always"}`

        Action {
          text: "Revoke"
          onClicked: grants.change("grant.revoke", { ids: [grant.modelData.id] })
        }
      }
    }

    Heading { text: "Recent calls" }

    Empty {
      width: parent.width
      visible: root.calls.length === 0
      icon: Icons.bolt
      text: "Nothing has been called yet."
    }

    // A count for a model keeps the rows, and so the keyboard's place, as calls come in.
    Repeater {
      model: root.calls.length

      Call {
        required property int index

        width: parent.width
        entry: root.calls[index] ?? ({})
        expanded: root.expanded === key
        onClicked: root.expanded = expanded ? "" : key
      }
    }
  }
}
