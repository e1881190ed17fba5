import QtQuick
import QtQuick.Layouts
import Quickshell
import Quickshell.Hyprland
import Quickshell.Wayland
import qs.Commons as Commons
import qs.Ui as Ui
import "../core"
import "../kit"

// The conversation, floating at the foot of the screen. It never takes the keyboard,
// and only its card takes clicks. With no conversation it is the camera's indicator.
PanelWindow { // qmllint disable uncreatable-type
  id: root

  readonly property var captions: Voice.now.captions ?? []
  readonly property int asked: root.captions.map(line => line.speaker).lastIndexOf("user")
  // An answer that goes on through the user's words stays in sight.
  readonly property bool overlapping: Voice.phase === "speaking" && root.asked === root.captions.length - 1
  readonly property var exchange: root.captions.slice(Math.max(0, root.asked - (root.overlapping ? 1 : 0)))
  readonly property string hint: Voice.phase === "error" ? "" : Voice.phase === "connecting" ? "Waking up…" : Voice.phase !== "listening" ? "…" : Voice.now.hearing ? "Go on; a pause sends it." : "Ask, or say what to do."
  readonly property bool carded: Voice.shown && !Voice.docked
  property int framesWithout: 0

  anchors.bottom: true
  implicitWidth: Math.min(Look.space(520), root.screen?.width ?? Infinity)
  implicitHeight: Look.space(360)
  exclusiveZone: 0
  color: "transparent"
  mask: Region { item: card.visible ? card : null }
  WlrLayershell.namespace: "otomo-voice"
  WlrLayershell.layer: WlrLayer.Overlay
  WlrLayershell.keyboardFocus: WlrKeyboardFocus.None

  // It stays on the monitor where it began.
  Component.onCompleted: root.screen = Quickshell.screens.find(screen => screen.name === Hyprland.focusedMonitor?.name) ?? root.screen
  Component.onDestruction: Otomo.voiceInSight = false

  // A screenshot waits until a frame without the card has been drawn. Two that still show it may be under way.
  Connections {
    function onFrameSwapped(): void {
      root.framesWithout = card.visible ? 0 : root.framesWithout + 1
      if (card.visible || root.framesWithout > 2) Otomo.voiceInSight = card.visible
      else card.Window.window.update()
    }

    target: card.Window.window
  }

  CameraBadge {
    anchors.horizontalCenter: parent.horizontalCenter
    y: (card.visible ? card.y - Look.space(6) : card.y + card.height) - height
    visible: Voice.camera && (Voice.mini || !card.visible)
  }

  Ui.BorderSurface {
    id: card

    anchors.horizontalCenter: parent.horizontalCenter
    anchors.bottom: parent.bottom
    anchors.bottomMargin: Look.space(24)
    width: Voice.mini ? height : root.width - Look.space(40)
    height: layout.implicitHeight + card.contentTopInset + card.contentBottomInset
    visible: root.carded && Otomo.aside !== "hide"
    padding: Look.space(Voice.mini ? 6 : 12)
    radius: Look.radius
    color: Look.background
    borderSpec: Commons.Border.surfaceSpec("popups", "border", Look.popups.border, Math.max(1, Look.space(2)))

    NumberAnimation on opacity {
      from: 0
      to: 1
      duration: Voice.still ? 0 : 140
    }

    // The words grow upwards, so that the face and the buttons stay where they are.
    RowLayout {
      id: layout

      x: card.contentLeftInset
      y: card.contentTopInset
      width: card.width - card.contentLeftInset - card.contentRightInset
      spacing: Look.gap

      Portrait {
        Layout.alignment: Qt.AlignBottom
        Layout.preferredWidth: Look.space(64)
        Layout.preferredHeight: Look.space(64)
      }

      ColumnLayout {
        Layout.alignment: Qt.AlignBottom
        visible: !Voice.mini
        spacing: Look.space(8)

        Captions {
          Layout.fillWidth: true
          Layout.maximumHeight: lineHeight * (Voice.phase === "approval" || Voice.phase === "error" ? 3 : 8)
          visible: lines.length > 0
          lines: root.exchange.length === 0 && root.hint ? [{ speaker: "user", text: root.hint }] : root.exchange
        }

        Footer { Layout.fillWidth: true }

        RowLayout {
          Status {}

          Item { Layout.fillWidth: true }

          Controls {}
        }
      }
    }

    Countdown {
      x: Math.max(card.borderLeft, card.radius)
      y: card.height - card.borderBottom - height
      width: card.width - 2 * x
    }
  }
}
