pragma ComponentBehavior: Bound

import QtQuick
import Quickshell
import qs.Ui as Ui
import "core"
import "kit"
import "voice"

// The bar icon, once on each monitor. Its panel exists only while it shows.
Ui.BarWidget {
  id: root

  readonly property bool opened: Otomo.host === root
  readonly property string monitor: (root.QsWindow.window as QsWindow)?.screen?.name ?? ""
  // An open camera or microphone shows before all but an approval.
  readonly property string mood: Otomo.mood === "approval" ? "approval"
    : Voice.camera ? "camera"
    : Voice.recording ? "recording"
    : Voice.now.wake === "listening" && Otomo.mood !== "fault" && Otomo.mood !== "acted" ? "waking"
    : Otomo.mood
  readonly property bool alarmed: ["approval", "camera", "fault"].includes(root.mood)
  property bool popoutSwitchClosing: false

  function open(): void { Otomo.showOn(root, "") }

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
    if (!popup.active) Otomo.drawn = false
    popup.active = true
    button.bar?.hideTooltip(button)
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
    text: ({
      approval: Icons.approval,
      camera: Icons.camera,
      recording: Icons.microphone,
      waking: Icons.microphone,
      fault: Icons.fault,
      acted: Icons.bolt
    })[root.mood] ?? Icons.otomo
    active: !["idle", "unread", "waking"].includes(root.mood)
    activeColor: root.alarmed ? Look.urgent : Look.accent
    dimmed: Daemon.phase === "stopped"
    tooltipText: root.opened ? "" : ({
      working: Daemon.phase === "building" ? "Otomo is being built" : "Otomo is working",
      acted: "An agent just acted",
      approval: "Otomo needs your approval",
      camera: "Otomo is using the camera",
      recording: "Otomo's microphone is open",
      waking: "Otomo is listening for its wake phrase",
      unread: "A digest is waiting",
      fault: "Otomo needs attention"
    })[root.mood] ?? (Otomo.status.release ? "A newer Otomo is out" : "Otomo")
    onPressed: mouseButton => {
      if (mouseButton === Qt.RightButton && Voice.enabled) Voice.talk("voice.toggle")
      else if (root.opened) root.close()
      else root.open()
    }

    Rectangle {
      x: Math.round(parent.width / 2) + Look.space(4)
      y: Math.round(parent.height / 2) - Look.space(8)
      width: Look.space(5)
      height: width
      radius: width / 2
      color: Look.accent
      visible: Otomo.mood === "unread" || !!Otomo.status.release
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
