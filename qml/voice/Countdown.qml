import QtQuick
import "../kit"

// A line that runs out as the surface comes to close by itself.
Item {
  id: root

  readonly property real closesAt: Voice.now.closes_at ?? 0
  property real began: Date.now()
  property real remaining: 1

  implicitHeight: Look.space(2)
  visible: root.closesAt > 0 && !Voice.still

  onClosesAtChanged: {
    root.began = Date.now()
    root.remaining = 1
  }

  // It moves by about a pixel a tick, at a fraction of an animation's frames.
  Timer {
    interval: 50
    repeat: true
    running: root.visible
    onTriggered: root.remaining = Math.max(0, (root.closesAt - Date.now()) / Math.max(1, root.closesAt - root.began))
  }

  Rectangle {
    width: root.width * root.remaining
    height: root.height
    color: Qt.alpha(Voice.phase === "error" ? Look.urgent : Look.accent, 0.45)
  }
}
