pragma Singleton

import QtQuick
import Quickshell

// Hands the panel's conversation over to Herdr.
Singleton {
  id: root

  // The panel closes first, since no window takes the focus under it, and comes back only to say what failed.
  function handOver(): void {
    Otomo.close()
    Daemon.call(root, "herdr.continue", {}, (_, error) => {
      if (!error) return
      Otomo.open("ask")
      Otomo.report(null, error)
    })
  }
}
