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
PanelWindow {
  id: root

  readonly property var captions: Voice.now.captions ?? []
  readonly property var exchange: root.captions.slice(Math.max(0, root.captions.map(line => line.speaker).lastIndexOf("user")))
  readonly property bool wordless: Voice.phase === "listening" && root.captions.length === 0
  readonly property bool carded: Voice.shown && !Voice.windowed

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
    visible: root.carded && Otomo.status.aside !== "hide"
    padding: Look.space(Voice.mini ? 6 : 12)
    radius: Look.radius
    color: Look.background
    borderSpec: Commons.Border.surfaceSpec("popups", "border", Look.popups.border, Math.max(1, Look.space(2)))

    NumberAnimation on opacity {
      from: 0
      to: 1
      duration: Voice.still ? 0 : 140
    }

    RowLayout {
      id: layout

      x: card.contentLeftInset
      y: card.contentTopInset
      width: card.width - card.contentLeftInset - card.contentRightInset
      spacing: Look.gap

      Portrait {
        Layout.alignment: Qt.AlignTop
        Layout.preferredWidth: Look.space(68)
        Layout.preferredHeight: Look.space(68)
      }

      ColumnLayout {
        Layout.alignment: Qt.AlignTop
        visible: !Voice.mini
        spacing: Look.space(6)

        RowLayout {
          Status {}

          Item { Layout.fillWidth: true }

          Controls {}
        }

        Captions {
          Layout.fillWidth: true
          Layout.maximumHeight: Look.space(Voice.phase === "approval" || Voice.phase === "error" ? 54 : 162)
          visible: lines.length > 0
          lines: root.wordless ? [{ speaker: "user", text: Voice.now.hearing ? "…" : "Ask, or say what to do." }] : root.exchange
        }

        Footer { Layout.fillWidth: true }
      }
    }

    Countdown {
      x: Math.max(card.borderLeft, card.radius)
      y: card.height - card.borderBottom - height
      width: card.width - 2 * x
    }
  }
}
