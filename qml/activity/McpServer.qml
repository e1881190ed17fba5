pragma ComponentBehavior: Bound

import QtQuick
import "../core"
import "../kit"

// The MCP server's state and its buttons. The token never comes here: the daemon does the copying.
Column {
  id: root

  readonly property var server: status.result ?? ({})
  readonly property var clients: (root.server.clients ?? []).map(client => client.name.replace(/^mcp:/, ""))
  property bool choosing: false

  visible: Daemon.serving && status.result !== null
  spacing: Look.space(6)

  Query {
    id: status

    method: "mcp.status"
    topics: ["mcp"]
  }

  ListRow {
    width: root.width
    activeFocusOnTab: false
    title: "MCP server"
    detail: !root.server.serving ? "No agent is served"
      : root.server.problem ?? [root.server.address, root.clients.join(", ") || "no client attached"].filter(Boolean).join(" · ")
    detailColor: root.server.problem ? Look.urgent : Look.dim
    detailLines: 4

    Caption {
      text: root.server.serving ? "SERVING" : "STOPPED"
      color: root.server.serving ? Look.accent : Look.dim
      font.bold: true
    }
  }

  Flow {
    x: Look.inset
    width: root.width - 2 * Look.inset
    spacing: Look.space(6)

    Action {
      text: root.server.serving ? "Stop" : "Start"
      onClicked: status.change(root.server.serving ? "mcp.stop" : "mcp.start", {})
    }

    Action {
      text: "Restart"
      enabled: !!root.server.serving
      onClicked: status.change("mcp.restart", {})
    }

    Action {
      text: "Reload config"
      onClicked: status.change("config.reload", {})
    }

    Action {
      text: "Copy client config"
      active: root.choosing
      onClicked: root.choosing = !root.choosing
    }
  }

  ListRow {
    width: root.width
    visible: root.choosing
    title: "Connect over HTTP"
    detail: "The copy then holds your token, which is never shown"
    onClicked: http.checked = !http.checked

    Switch { id: http }
  }

  Grid {
    visible: root.choosing
    columns: 3

    Repeater {
      model: root.choosing ? root.server.setups : null

      ListRow {
        required property var modelData

        width: root.width / 3
        icon: Icons.copy
        title: modelData.title
        onClicked: Otomo.act("mcp.copy", { client: modelData.id, http: http.checked }, null)
      }
    }
  }
}
