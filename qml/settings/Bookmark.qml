pragma Singleton

import QtQuick
import Quickshell
import "../core"

// The row by which Settings was left, and the search that found it. The page is
// destroyed as another opens, and comes back to them.
Singleton {
  id: root

  property string page
  property string query
  property real position: 0

  function keep(page: string, query: string, position: real): void {
    root.query = query
    root.page = page
    root.position = position
  }

  Connections {
    function onTabChanged(): void { root.keep("", "", 0) }

    target: Otomo
  }
}
