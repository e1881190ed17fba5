pragma Singleton

import QtQuick
import Quickshell

// Hands work over to Herdr.
Singleton {
  id: root

  readonly property bool available: query.result?.available ?? false
  readonly property bool opened: Otomo.opened

  // The panel closes first, since no window takes the focus under it, and comes back only to say what failed.
  function handOver(method: string, params: var): void {
    const tab = Otomo.tab
    const trail = Array.from(Otomo.trail)
    Otomo.close()
    Daemon.call(root, method, params, (_, error) => {
      if (!error) return
      Otomo.open(tab)
      Otomo.trail = trail
      Otomo.report(null, error)
    })
  }

  onOpenedChanged: if (root.opened) query.refresh()

  Query {
    id: query

    method: "herdr.available"
  }
}
