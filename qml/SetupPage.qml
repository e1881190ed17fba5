import QtQuick
import QtQuick.Layouts
import Quickshell
import "core"
import "kit"

// What stands between the user and a serving daemon, and the one button that mends it.
FocusScope {
  id: root

  readonly property var step: ({
    building: { icon: Icons.otomo, title: "Building Otomo", meta: "You can close this meanwhile" },
    "needs-go": { icon: Icons.download, title: "One thing is missing", meta: "Otomo is built from its source", button: "Install Go with mise" },
    failed: { icon: Icons.fault, title: "Otomo could not be built", meta: "Nothing was changed", button: "Try again", alarming: true },
    retrying: { icon: Icons.fault, title: "Otomo is not running", meta: "It keeps trying", button: "Try now", alarming: true },
    stopped: { icon: Icons.stop, title: "Otomo was stopped", meta: "Nothing is running", button: "Start" },
    outdated: { icon: Icons.retry, title: "Otomo was updated", meta: "The shell has the old panel", button: "Restart the shell" }
  })[Daemon.phase] ?? { icon: Icons.otomo, title: "Starting Otomo", meta: "One moment" }

  function act(): void {
    if (Daemon.phase === "outdated") Quickshell.execDetached(["omarchy", "restart", "shell"])
    else Daemon.prepare(Daemon.phase === "needs-go" ? "--get-go" : "--prepare")
  }

  implicitHeight: layout.implicitHeight

  ColumnLayout {
    id: layout

    anchors.fill: parent
    spacing: Look.gap

    Hero {
      Layout.fillWidth: true
      icon: root.step.icon
      title: root.step.title
      meta: root.step.meta
      tint: root.step.alarming ? Look.urgent : Look.accent
    }

    Scroller {
      Layout.fillWidth: true
      Layout.fillHeight: true
      visible: Daemon.detail !== ""

      Selectable {
        width: parent.width
        text: Daemon.detail
        color: Look.dim
      }
    }

    Action {
      Layout.alignment: Qt.AlignRight
      visible: text !== ""
      text: root.step.button ?? ""
      primary: true
      onClicked: root.act()
    }
  }
}
