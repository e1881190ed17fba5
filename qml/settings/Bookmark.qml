pragma Singleton

import QtQuick
import Quickshell
import "../core"

// The row by which Settings was left. The page is destroyed as another opens, and comes back to it.
Singleton {
  id: root

  property string label
  property real position: 0

  function keep(label: string, position: real): void {
    root.label = label
    root.position = position
  }

  Connections {
    function onTabChanged(): void { root.label = "" }

    target: Otomo
  }
}
