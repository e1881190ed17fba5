pragma Singleton

import QtQuick
import Quickshell
import "../core"

// The row by which Settings was left. The page is destroyed as another opens, and comes back to it.
Singleton {
  id: root

  property string page
  property real position: 0

  function keep(page: string, position: real): void {
    root.page = page
    root.position = position
  }

  Connections {
    function onTabChanged(): void { root.page = "" }

    target: Otomo
  }
}
