import QtQuick
import Quickshell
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
  // The compositor hears of a change with the next frame, and one may be under way already.
  property int framesOwed: 0
  readonly property Region nowhere: Region {}

  signal gone()

  function reportAside(): void {
    if (root.shown) Otomo.asideTaken = Otomo.aside === "hide" && root.visible && !Otomo.primed ? "" : Otomo.aside
  }

  function settle(): void {
    if (root.framesOwed > 0 && root.visible) body.Window.window?.update()
    else root.reportAside()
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
      when: root.open && (Otomo.aside === "keyboard" || root.framesOwed > 0)
    }

    // Making the window is most of the wait for a clip's thumbnail, so that is done while the user aims.
    Binding {
      root.visible: true
      root.mask: root.nowhere
      when: Otomo.primed && root.shown
    }

    Connections {
      function onAsideChanged(): void {
        root.framesOwed = 2
        root.settle()
      }

      target: Otomo
    }

    Connections {
      function onFrameSwapped(): void {
        Otomo.drawn = true
        if (root.framesOwed === 0) return
        root.framesOwed--
        root.settle()
      }

      target: body.Window.window
    }
  }

  Runner {
    anchors.fill: parent
    anchors.margins: -root.verticalContentInset / 2
    thickness: Math.max(1, root.verticalContentInset / 2 - root.padding)
    running: root.open && Otomo.mood === "working" && !Otomo.reducedMotion && !Look.still
  }
}
