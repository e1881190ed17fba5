import QtQuick
import QtQuick.Templates as T

// A column that scrolls, and keeps the keyboard's place in sight.
Item {
  id: root

  default property alias content: column.data
  property alias spacing: column.spacing
  readonly property alias position: view.contentY
  readonly property Item focused: root.Window.activeFocusItem

  // resume puts the view back at an earlier position, and gives the focus to an item there.
  function resume(position: real, item: Item): void {
    item.forceActiveFocus()
    fresh.position = position
    fresh.restart()
  }

  function reveal(): void {
    let ancestor = root.focused
    while (ancestor && ancestor !== column) ancestor = ancestor.parent
    if (!ancestor || Look.pointed === root.focused) return
    const top = root.focused.mapToItem(column, 0, 0).y
    const margin = Look.space(36)
    const wanted = Math.min(Math.max(fresh.position || view.contentY, top + root.focused.height + margin - view.height), top - margin)
    view.contentY = Math.max(0, Math.min(wanted, view.contentHeight - view.height))
  }

  implicitHeight: column.implicitHeight

  onFocusedChanged: {
    fresh.position = 0
    root.reveal()
    fresh.restart()
  }
  // What takes the focus as it appears, such as a question, has no place until the next layout.
  onImplicitHeightChanged: if (fresh.running) Qt.callLater(root.reveal)

  Keys.onPressed: event => event.accepted = Look.scroll(view, event, false)

  children: Flickable {
    id: view

    anchors.fill: parent
    contentHeight: column.implicitHeight
    clip: true
    boundsBehavior: Flickable.StopAtBounds

    T.ScrollBar.vertical: ScrollMark { view: view }

    Timer {
      id: fresh

      property real position: 0

      interval: 500
    }

    Column {
      id: column

      width: view.width
    }
  }
}
