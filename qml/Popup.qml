import QtQuick
import Quickshell.Wayland
import qs.Ui as Ui
import "core"
import "kit"

// The panel's window. It steps aside for a tool that needs the keyboard focus
// or a clear view of the screen.
Ui.KeyboardPanel {
  id: root

  property bool shown: false
  property bool built: false

  signal gone()

  function reportAside(): void {
    if (root.shown) Otomo.asideTaken = Otomo.aside === "hide" && root.visible ? "" : Otomo.aside
  }

  open: root.built && root.shown && Otomo.aside !== "hide"
  focusTarget: body
  contentWidth: root.fittedContentWidth(Look.space(500))
  contentHeight: root.fittedContentHeight(body.implicitHeight)

  onShownChanged: if (!root.shown && !root.visible) root.gone()
  onVisibleChanged: {
    root.reportAside()
    if (!root.visible && !root.shown) root.gone()
  }
  Component.onCompleted: root.built = true

  Content {
    id: body

    anchors.fill: parent
    room: Math.min(Look.space(640), root.availableCardHeight) - root.verticalContentInset

    // Later shells hold the keyboard only on demand, which would not win it back from the window.
    Binding {
      target: root.WlrLayershell
      property: "keyboardFocus"
      value: Otomo.aside === "keyboard" ? WlrKeyboardFocus.None : WlrKeyboardFocus.Exclusive
      when: root.open && (Otomo.aside === "keyboard" || settle.running)
    }

    Connections {
      function onAsideChanged(): void { settle.restart() }

      target: Otomo
    }

    // The compositor hears of the change with the next frame.
    Timer {
      id: settle

      interval: 75
      onTriggered: root.reportAside()
    }
  }

  Runner {
    anchors.fill: parent
    anchors.margins: -root.verticalContentInset / 2
    thickness: Math.max(1, root.verticalContentInset / 2 - root.padding)
    running: root.open && Otomo.mood === "working" && !Otomo.reducedMotion && !Look.still
  }
}
