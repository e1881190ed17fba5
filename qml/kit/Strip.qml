import QtQuick

// Buttons side by side. Left and Right move among them, and Up and Down move past them all.
Flow {
  id: root

  function holds(item: Item): bool { return !!item && (item === root || root.holds(item.parent)) }

  function steer(key: int): bool {
    const forward = key === Qt.Key_Right || key === Qt.Key_Down
    const sideways = key === Qt.Key_Left || key === Qt.Key_Right
    if (!sideways && key !== Qt.Key_Up && key !== Qt.Key_Down) return false
    const from = root.Window.activeFocusItem
    let to = from.nextItemInFocusChain(forward)
    while (!sideways && to !== from && root.holds(to)) to = to.nextItemInFocusChain(forward)
    if (root.holds(to) === sideways) to.forceActiveFocus(Qt.TabFocusReason)
    return true
  }

  width: parent.width
  leftPadding: Look.inset
  rightPadding: Look.inset
  spacing: Look.space(6)

  Keys.onPressed: event => event.accepted = root.steer(event.key)
}
