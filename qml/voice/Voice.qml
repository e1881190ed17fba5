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
  // The window has to exist before the daemon can dock it.
  readonly property bool windowed: root.shown && (root.docking || !!root.now.docked)

  property bool docking: false
  // refusal is why the last of the surface's buttons did nothing.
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
    root.docking = !root.windowed
    Daemon.call(root, root.docking ? "voice.dock" : "voice.float", {}, (_, error) => {
      root.refusal = error
      Daemon.call(root, "voice.state", {}, now => {
        if (now) query.result = now
        root.docking = false
      })
    })
  }

  function showPage(): void {
    Otomo.open("settings")
    Otomo.enter("voice")
  }

  function download(model: var): void { Otomo.act("voice.download", { id: model.id }, () => Daemon.changed("settings")) }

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

  onPhaseChanged: root.refusal = ""

  Query {
    id: query

    method: "voice.state"
    topics: ["voice", "settings"]
  }

  Connections {
    function onLevelled(levels: string): void { root.levels = levels.split(" ").map(level => level / 100) }

    function onServingChanged(): void { root.levels = [0, 0, 0, 0] }

    target: Daemon
  }
}
