pragma Singleton

import QtQuick
import qs.Commons as Commons

// Omarchy's theme tokens, under the names that the panel uses. Commons is
// qualified because Qt 6.12 has a Color of its own.
QtObject {
  id: root

  readonly property var popups: Commons.Color.popups
  readonly property var fonts: Commons.Style.font

  readonly property color text: root.popups.text
  readonly property color background: root.popups.background
  readonly property color accent: Commons.Color.accent
  readonly property color urgent: Commons.Color.urgent
  // Mixed rather than darkened, so that it recedes in a light theme too.
  readonly property color dim: root.mix(root.background.hslLightness > 0.5 ? 0.8 : 0.7)
  readonly property color fill: Commons.Style.normalFillFor(root.text, root.accent)
  readonly property color selection: Commons.Style.selectionFillFor(root.text, root.accent)

  readonly property string family: root.fonts.family
  readonly property int caption: root.fonts.caption
  readonly property int small: root.fonts.bodySmall
  readonly property int body: root.fonts.body
  readonly property int subtitle: root.fonts.subtitle
  readonly property int title: root.fonts.title
  readonly property int display: root.fonts.display
  // Code and commands show every character as itself.
  readonly property var noLigatures: ({ liga: 0, calt: 0 })

  // Later shells say when the desktop's own animations are off.
  readonly property var style: Commons.Style
  readonly property bool still: root.style.reduceMotion ?? false

  readonly property int radius: Commons.Style.cornerRadius
  readonly property int gap: root.space(12)
  readonly property int inset: root.space(10)

  // Where the pointer last was and over what, and the row that it chose, which needs no scrolling to.
  property point pointer
  property Item under: null
  property Item pointed: null

  function space(pixels: real): int { return Commons.Style.space(pixels) }

  function mix(strength: real): color {
    return Qt.tint(Qt.alpha(root.background, 1), Qt.alpha(root.text, strength))
  }

  function controlBorder(state: string): var { return Commons.Border.controlSpec(state, root.text, root.accent) }

  // moved tells a pointer that moves over an item from one that the item came to lie under.
  function moved(item: Item, mouse: MouseEvent): bool {
    const at = item.mapToItem(null, mouse.x, mouse.y)
    const arrived = root.under !== item
    if (!arrived && Math.abs(at.x - root.pointer.x) + Math.abs(at.y - root.pointer.y) <= 1) return false
    root.pointer = at
    root.under = item
    if (!arrived) root.pointed = item.parent
    return !arrived
  }

  // scroll moves a view for the page keys, and if asked for the arrows. It reports whether it did.
  function scroll(view: Flickable, event: KeyEvent, arrows: bool): bool {
    const line = arrows ? root.space(40) : 0
    const by = ({ [Qt.Key_PageUp]: -0.8 * view.height, [Qt.Key_PageDown]: 0.8 * view.height, [Qt.Key_Up]: -line, [Qt.Key_Down]: line })[event.key]
    if (by) view.contentY = view.originY + Math.max(0, Math.min(view.contentY - view.originY + by, view.contentHeight - view.height))
    return !!by
  }

  // sentence starts one of the daemon's messages with a capital, unless it starts with a name such as a.b or a/b.
  function sentence(message: string): string { return message.replace(/^[a-z](?=[a-z]*(\s|$))/, letter => letter.toUpperCase()) }

  function when(time: string): string {
    const date = new Date(time)
    const days = (new Date().setHours(0, 0, 0, 0) - new Date(time).setHours(0, 0, 0, 0)) / 86400000
    return Qt.formatDateTime(date, days < 1 ? "HH:mm" : days < 7 ? "ddd HH:mm" : "d MMM yyyy")
  }
}
