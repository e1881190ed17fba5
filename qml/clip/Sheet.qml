pragma ComponentBehavior: Bound

import QtQuick
import Quickshell
import Quickshell.Wayland
import "../kit"

// The overlay on one monitor: it dims all but what would be clipped. Its targets
// and its results are in fractions of the monitor, as the daemon counts.
PanelWindow { // qmllint disable uncreatable-type
  id: root

  required property var targets
  // While the keyboard steers, its choice is outlined, if that is on this monitor.
  property bool steering: false
  property var chosen: null
  property bool blank: false
  property bool blankDrawn: false

  property point from
  property bool dragging: false
  readonly property point at: Qt.point(Math.max(0, Math.min(pointer.mouseX / pointer.width, 1)), Math.max(0, Math.min(pointer.mouseY / pointer.height, 1)))
  readonly property var aim: root.dragging ? root.span(root.from, root.at)
    : root.steering ? root.chosen
    : !pointer.containsMouse ? null
    : root.targets.find(target => root.touches(target, root.span(root.at, root.at))) ?? { x: 0, y: 0, width: 1, height: 1, app: "Screen" }
  readonly property rect hole: root.pixels(root.aim ?? { x: 0, y: 0, width: 0, height: 0 })
  readonly property bool blocked: root.aim?.blocked ?? false
  readonly property color tint: root.blocked ? Look.urgent : Look.accent

  signal moved()
  signal pressed(KeyEvent event)
  signal finished(string kind, var box)
  signal blanked()

  function span(a: point, b: point): var {
    return { x: Math.min(a.x, b.x), y: Math.min(a.y, b.y), width: Math.abs(a.x - b.x), height: Math.abs(a.y - b.y) }
  }

  function touches(a: var, b: var): bool {
    return b.x < a.x + a.width && a.x <= b.x + b.width && b.y < a.y + a.height && a.y <= b.y + b.height
  }

  function pixels(box: var): rect {
    const across = fraction => Math.round(fraction * pointer.width), down = fraction => Math.round(fraction * pointer.height)
    return Qt.rect(across(box.x), down(box.y), across(box.x + box.width) - across(box.x), down(box.y + box.height) - down(box.y))
  }

  anchors { top: true; bottom: true; left: true; right: true }
  color: "transparent"
  exclusionMode: ExclusionMode.Ignore
  // slurp's namespace, which Omarchy does not animate.
  WlrLayershell.namespace: "selection"
  WlrLayershell.layer: WlrLayer.Overlay
  WlrLayershell.keyboardFocus: WlrKeyboardFocus.Exclusive

  MouseArea {
    id: pointer

    anchors.fill: parent
    focus: true
    hoverEnabled: true
    acceptedButtons: Qt.LeftButton | Qt.RightButton
    cursorShape: root.blocked ? Qt.ForbiddenCursor : Qt.CrossCursor

    onPressed: root.from = root.at
    onPositionChanged: {
      const drag = root.pixels(root.span(root.from, root.at))
      root.moved()
      if (pointer.pressed && Math.min(drag.width, drag.height) >= 3 && Math.max(drag.width, drag.height) >= 8) root.dragging = true
    }
    onReleased: mouse => {
      if (mouse.button === Qt.RightButton) root.finished("cancel", {})
      else root.finished(root.dragging ? "drag" : "click", root.span(root.from, root.dragging ? root.at : root.from))
    }

    Keys.onPressed: event => root.pressed(event)

    Connections {
      function onAfterAnimating(): void { root.blankDrawn = root.blank }

      function onFrameSwapped(): void {
        if (root.blankDrawn) root.blanked()
      }

      target: pointer.Window.window
    }
  }

  Item {
    anchors.fill: parent
    visible: !root.blank

    Repeater {
      model: 4

      Rectangle {
        required property int index

        x: index === 3 ? root.hole.right : 0
        y: [0, root.hole.bottom][index] ?? root.hole.top
        width: [pointer.width, pointer.width, root.hole.left, pointer.width - root.hole.right][index]
        height: [root.hole.top, pointer.height - root.hole.bottom][index] ?? root.hole.height
        color: Qt.alpha(Look.background, 0.6)
      }
    }

    Repeater {
      model: root.targets.filter(target => target.blocked)

      Rectangle {
        id: secret

        required property var modelData
        readonly property rect place: root.pixels(secret.modelData)

        x: secret.place.x
        y: secret.place.y
        width: secret.place.width
        height: secret.place.height
        color: Qt.alpha(Look.urgent, 0.2)

        Tag {
          anchors.centerIn: parent
          tint: Look.urgent
          text: `${Icons.privacy} Never captured`
        }
      }
    }

    Rectangle {
      x: root.hole.x
      y: root.hole.y
      width: root.hole.width
      height: root.hole.height
      color: "transparent"
      border.color: root.tint
      border.width: Math.max(1, Look.space(2))
    }

    Tag {
      readonly property bool roomAbove: root.hole.y >= height

      x: Math.min(root.hole.x, pointer.width - width)
      y: roomAbove ? root.hole.y - height : root.hole.y
      visible: root.aim !== null
      tint: root.tint
      text: root.dragging ? `${root.hole.width} × ${root.hole.height}` : root.aim?.app ?? ""
    }

    Rectangle {
      anchors.horizontalCenter: parent.horizontalCenter
      anchors.bottom: parent.bottom
      anchors.bottomMargin: Look.space(48)
      width: hint.implicitWidth
      height: hint.implicitHeight
      visible: !root.dragging
      radius: Look.radius
      color: Qt.alpha(Look.background, 1)
      border.color: Look.accent
      border.width: Math.max(1, Look.space(2))

      Label {
        id: hint

        padding: Look.inset
        leftPadding: Look.space(16)
        rightPadding: Look.space(16)
        text: root.steering ? "Enter clips it · Tab moves on · Esc cancels" : "Click a window or drag a region · Tab steps · Esc cancels"
      }
    }
  }
}
