import QtQuick
import QtQuick.Templates as T

// A column that scrolls, and keeps the keyboard's place in sight.
Item {
  id: root

  default property alias content: column.data
  property alias spacing: column.spacing
  readonly property alias position: flick.contentY
  readonly property Item focused: root.Window.activeFocusItem
  // resumed is a position to go back to, once there is enough content.
  property real resumed: 0

  // resume puts the view back at an earlier position, and gives the focus to an item there.
  function resume(position: real, item: Item): void {
    item.forceActiveFocus()
    root.resumed = position
  }

  function reveal(): void {
    let ancestor = root.focused
    while (ancestor && ancestor !== column) ancestor = ancestor.parent
    if (!ancestor || Look.pointed === root.focused) return
    const top = root.focused.mapToItem(column, 0, 0).y
    const margin = Look.space(36)
    const wanted = Math.min(Math.max(root.resumed || flick.contentY, top + root.focused.height + margin - flick.height), top - margin)
    flick.contentY = Math.max(0, Math.min(wanted, flick.contentHeight - flick.height))
    if (flick.contentY === root.resumed) root.resumed = 0
  }

  implicitHeight: column.implicitHeight

  onFocusedChanged: {
    root.resumed = 0
    root.reveal()
    fresh.restart()
  }
  // What takes the focus as it appears, such as a question, has no place until the next layout.
  onImplicitHeightChanged: if (fresh.running || root.resumed > 0) Qt.callLater(root.reveal)

  Keys.onPressed: event => event.accepted = Look.scroll(flick, event, false)

  children: Flickable {
    id: flick

    anchors.fill: parent
    contentHeight: column.implicitHeight
    clip: true
    boundsBehavior: Flickable.StopAtBounds

    T.ScrollBar.vertical: ScrollMark { view: flick }

    Timer {
      id: fresh

      interval: 500
    }

    Column {
      id: column

      width: flick.width
    }
  }
}
