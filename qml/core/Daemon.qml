pragma Singleton
pragma ComponentBehavior: Bound

import QtQuick
import Quickshell
import Quickshell.Io

// Finds or builds the binary, starts the daemon, and holds the one connection to it.
Singleton {
  id: root

  readonly property int protocol: 1
  readonly property string launcher: decodeURIComponent(Qt.resolvedUrl("../../bin/otomo").toString().replace(/^file:\/\//, ""))

  // off, starting, building, needs-go, failed, retrying, stopped, outdated or serving.
  property string phase: "off"
  property string detail: ""
  readonly property bool serving: root.phase === "serving"
  // A start that is over in a blink is not worth a page of its own.
  readonly property bool down: !root.serving && root.phase !== "starting"

  property string binary: ""
  property string socket: ""
  property Link link: null
  property int holders: 0
  property int failures: 0
  property real servingSince: 0

  signal changed(string topic)
  signal pushed(var event)
  signal levelled(string levels)

  // A reload may make the next service before it destroys the last, so they are counted.
  function retain(): void {
    root.holders++
    root.prepare("--prepare")
  }

  function release(): void {
    if (--root.holders > 0) return
    root.enter("off", "")
    root.link?.end()
  }

  function enter(phase: string, detail: string): void {
    retry.stop()
    root.detail = detail
    root.phase = root.holders > 0 ? phase : "off"
  }

  // call hands (result, error) to done, unless its owner has been destroyed by then.
  function call(owner: QtObject, method: string, params: var, done: var): void {
    // An unloaded page loses its functions at this signal, some time before it is deleted.
    const destruction = owner.Component.destruction
    let gone = false
    const leave = () => gone = true
    destruction.connect(leave)
    const finish = (result, error) => {
      if (gone) return
      destruction.disconnect(leave)
      done(result, error)
    }
    if (root.serving) root.link.call(method, params, finish)
    else finish(null, "Otomo is not running")
  }

  function send(method: string, params: var): void { root.call(root, method, params, () => {}) }

  function prepare(how: string): void {
    if (preparer.running) return
    if (root.phase === "off" || root.phase === "stopped") root.enter("starting", "")
    preparer.last = { state: "failed", message: `${root.launcher} said nothing.` }
    preparer.exec(["bash", root.launcher, how])
  }

  function prepared(last: var): void {
    if (last.state !== "ready") {
      // Whatever is serving still can, whether or not an update builds.
      if (!root.serving) root.enter(last.state === "needs-go" ? last.state : "failed", last.message ?? "")
      return
    }
    root.binary = last.binary
    root.socket = last.socket
    if (root.holders > 0 && !starter.running) starter.exec([root.binary, "start"])
  }

  function dial(): void {
    if (root.link || root.holders === 0) return
    root.link = linkComponent.createObject(root) as Link
    root.link.connected = true
  }

  function greeted(error: string): void {
    if (!root.link) return
    root.servingSince = Date.now()
    root.enter(error ? "outdated" : "serving", "")
  }

  function lost(): void {
    root.link.destroy()
    root.link = null
    if (root.serving && Date.now() - root.servingSince > 30000) root.failures = 0
    if (["serving", "starting", "retrying"].includes(root.phase)) root.backOff("The daemon went away.")
  }

  function backOff(why: string): void {
    root.enter(root.failures === 0 ? "starting" : "retrying", why)
    retry.interval = Math.min(250 * 2 ** root.failures++, 60000)
    retry.running = root.holders > 0
  }

  Component {
    id: linkComponent

    Link {
      id: link

      path: root.socket
      onOpened: link.call("hello", { protocol: root.protocol, role: "panel" }, (_, error) => root.greeted(error))
      onEnded: root.lost()
      onPushed: event => {
        if (event.type === "voice_levels") root.levelled(event.text)
        else if (event.type !== "changed") root.pushed(event)
        else if (event.text === "stopped") root.enter("stopped", "")
        else root.changed(event.text)
      }
    }
  }

  Process {
    id: preparer

    property var last: ({})

    stdout: SplitParser {
      onRead: line => {
        preparer.last = JSON.parse(line)
        if (preparer.last.state === "building" && !root.serving) root.enter("building", preparer.last.message)
      }
    }
    onRunningChanged: if (!preparer.running) root.prepared(preparer.last)
  }

  Process {
    id: starter

    stdout: StdioCollector { id: report }
    stderr: StdioCollector { id: complaint }
    onRunningChanged: {
      if (starter.running || root.link) return
      if (report.text !== "") root.dial()
      else root.backOff(complaint.text.trim().replace(/^otomo: /, ""))
    }
  }

  Timer {
    id: retry

    onTriggered: root.prepare("--prepare")
  }

  // After `otomo stop` the daemon stays down, until someone else starts it.
  FileView {
    path: root.phase === "stopped" ? root.socket : ""
    preload: false
    printErrors: false
    watchChanges: true
    onFileChanged: root.dial()
  }
}
