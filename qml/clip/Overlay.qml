pragma ComponentBehavior: Bound

import QtQuick
import Quickshell
import "../core"

// The capture overlay. It covers every monitor while the daemon waits for the user
// to point, whether the panel or a terminal asked.
Item {
  id: root

  readonly property var pointing: (Daemon.serving ? query.result : null) ?? ({})
  readonly property string current: root.pointing.id ?? ""
  // The last clip that this overlay has answered.
  property string answered: ""
  readonly property var monitors: (root.current !== root.answered ? root.pointing.overlay : null) ?? ({})
  readonly property list<string> names: Object.keys(root.monitors)
  // What the keyboard steps through: each monitor's windows, and then all of it.
  readonly property var stops: Array.from(root.names).reduce((all, monitor) => all.concat(
    root.monitors[monitor].concat({ x: 0, y: 0, width: 1, height: 1, app: "Screen" }).map(target => ({ monitor, target }))), [])
  property int cursor: -1
  readonly property var stop: root.stops[root.cursor] ?? null
  // The gesture waits here for a blank frame, which is then all that a fade could show.
  property var gesture: null

  function finish(kind: string, monitor: string, box: var): void {
    root.gesture = root.gesture ?? { id: root.current, kind, monitor, x: box.x, y: box.y, width: box.width, height: box.height }
    if (kind === "cancel") root.leave()
  }

  function leave(): void {
    if (!root.gesture || root.answered === root.gesture.id) return
    Daemon.send("clip.point", root.gesture)
    root.answered = root.gesture.id
  }

  function press(event: KeyEvent): void {
    const back = [Qt.Key_Backtab, Qt.Key_Left, Qt.Key_Up].includes(event.key)
    if (event.key === Qt.Key_Escape) root.finish("cancel", "", {})
    else if (back) root.cursor = (Math.max(root.cursor, 0) + root.stops.length - 1) % root.stops.length
    else if ([Qt.Key_Tab, Qt.Key_Right, Qt.Key_Down].includes(event.key)) root.cursor = (root.cursor + 1) % root.stops.length
    else if ([Qt.Key_Return, Qt.Key_Enter].includes(event.key) && root.stop) root.finish("choose", root.stop.monitor, root.stop.target)
  }

  onCurrentChanged: {
    if (root.current === "") return
    root.gesture = null
    root.cursor = -1
    if (!Otomo.clipping) Otomo.close()
  }
  onNamesChanged: if (root.names.length > 0) Otomo.primed = Otomo.clipping

  Query {
    id: query

    method: "clip.pointing"
    topics: ["pointing"]
  }

  Variants {
    model: Quickshell.screens.filter(screen => root.names.includes(screen.name))

    Sheet {
      id: sheet

      required property ShellScreen modelData

      screen: sheet.modelData
      targets: root.monitors[sheet.modelData.name] ?? []
      steering: root.stop !== null
      chosen: root.stop?.monitor === sheet.modelData.name ? root.stop.target : null
      blank: root.gesture !== null
      onMoved: root.cursor = -1
      onPressed: event => root.press(event)
      onFinished: (kind, box) => root.finish(kind, sheet.modelData.name, box)
      onBlanked: if (root.gesture?.monitor === sheet.modelData.name) root.leave()
    }
  }
}
