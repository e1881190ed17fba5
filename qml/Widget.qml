pragma ComponentBehavior: Bound

import QtQuick
import Quickshell
import qs.Ui as Ui
import "core"
import "kit"

// The bar icon, once on each monitor. Its panel exists only while it shows.
Ui.BarWidget {
  id: root

  readonly property bool opened: Otomo.host === root
  readonly property string monitor: (root.QsWindow.window as QsWindow)?.screen?.name ?? ""
  readonly property bool alarmed: Otomo.mood === "approval" || Otomo.mood === "fault"
  property bool popoutSwitchClosing: false

  function open(): void { Otomo.showOn(root) }

  function close(): void {
    if (root.opened) Otomo.close()
  }

  function closeForPopoutSwitch(): void {
    root.popoutSwitchClosing = true
    root.close()
  }

  implicitWidth: button.implicitWidth
  implicitHeight: button.implicitHeight

  onOpenedChanged: {
    if (!root.opened) return
    root.popoutSwitchClosing = false
    popup.active = true
  }
  Component.onCompleted: Otomo.widgets.push(root)
  Component.onDestruction: {
    root.close()
    Otomo.widgets = Otomo.widgets.filter(widget => widget !== root)
  }

  Ui.BarIconButton {
    id: button

    anchors.fill: parent
    bar: root.bar
    text: Otomo.mood === "approval" ? Icons.approval : Otomo.mood === "fault" ? Icons.fault : Otomo.mood === "acted" ? Icons.bolt : Icons.otomo
    active: Otomo.mood !== "idle" && Otomo.mood !== "unread"
    activeColor: root.alarmed ? Look.urgent : Look.accent
    dimmed: Daemon.phase === "stopped"
    tooltipText: root.opened ? "" : ({
      working: Daemon.phase === "building" ? "Otomo is being built" : "Otomo is working",
      acted: "An agent just acted",
      approval: "Otomo needs your approval",
      unread: "A digest is waiting",
      fault: "Otomo needs attention"
    })[Otomo.mood] ?? "Otomo"
    onPressed: root.opened ? root.close() : root.open()

    Rectangle {
      x: Math.round(parent.width / 2) + Look.space(4)
      y: Math.round(parent.height / 2) - Look.space(8)
      width: Look.space(5)
      height: width
      radius: width / 2
      color: Look.accent
      visible: Otomo.mood === "unread"
    }
  }

  SequentialAnimation on opacity {
    running: Otomo.mood === "working" && !Otomo.reducedMotion && !Look.still
    loops: Animation.Infinite
    onStopped: root.opacity = 1

    NumberAnimation { to: 0.4; duration: 700; easing.type: Easing.InOutSine }
    NumberAnimation { to: 1; duration: 700; easing.type: Easing.InOutSine }
  }

  Loader {
    id: popup

    active: false
    sourceComponent: Popup {
      anchorItem: button
      bar: root.bar
      owner: root
      shown: root.opened
      onGone: Qt.callLater(() => popup.active = root.opened)
    }
  }
}
