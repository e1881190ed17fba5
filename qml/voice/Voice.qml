pragma Singleton

import QtQuick
import Quickshell
import "../core"
import "../kit"

// The daemon's voice state, which the bar icon, the surface and every text box share.
Singleton {
  id: root

  readonly property var now: (Daemon.serving ? query.result : null) ?? ({})
  readonly property bool enabled: root.now.enabled ?? false
  readonly property bool offered: root.now.offer ?? false
  readonly property string phase: root.now.phase ?? "idle"
  readonly property bool shown: root.phase !== "idle"
  readonly property bool mini: root.now.view === "mini"
  readonly property bool camera: root.now.camera ?? false
  readonly property bool still: Otomo.reducedMotion || Look.still
  // A conversation keeps the microphone open throughout, so that it can be interrupted.
  readonly property bool recording: root.shown && root.phase !== "error" || root.now.dictation === "listening" || root.testing === "microphone"
  readonly property bool docked: root.shown && !!root.now.docked

  // refusal is why the window could not be docked or floated.
  property string refusal
  property string testing
  // The microphone's level, and how open, round and wide the lips are, from 0 to 1.
  property list<real> levels: [0, 0, 0, 0]

  // talk sends voice.toggle or voice.new. What needs the keyboard instead is in the panel.
  function talk(method: string): void {
    if (!Daemon.serving || root.phase === "approval" && method === "voice.toggle") {
      Otomo.open("")
      return
    }
    Otomo.close()
    Daemon.send(method, Otomo.withKeys({}))
  }

  function cancel(): void { Daemon.send("voice.cancel", {}) }

  function toggleView(): void { Daemon.send("voice.view", { view: root.mini ? "normal" : "mini" }) }

  function toggleDock(): void {
    Daemon.call(root, root.docked ? "voice.float" : "voice.dock", {}, (_, error) => root.refusal = error)
  }

  function showPage(): void {
    Otomo.open("settings")
    Otomo.enter("voice")
  }

  function download(model: var): void { Otomo.act("voice.download", { id: model.id }, null) }

  function test(what: string): void {
    if (root.testing !== "") {
      root.cancel()
      return
    }
    root.testing = what
    Otomo.message = ""
    Daemon.call(root, "voice.test", Otomo.withKeys({ what: what }), (result, error) => {
      root.testing = ""
      Otomo.report(result, error)
    })
  }

  onShownChanged: root.refusal = ""

  Query {
    id: query

    method: "voice.state"
    topics: ["voice", "settings"]
  }

  Timer {
    interval: 10000
    running: root.refusal !== ""
    onTriggered: root.refusal = ""
  }

  Connections {
    function onLevelled(levels: string): void { root.levels = levels.split(" ").map(level => level / 100) }

    function onServingChanged(): void { root.levels = [0, 0, 0, 0] }

    target: Daemon
  }
}
