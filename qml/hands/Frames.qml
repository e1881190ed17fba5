pragma ComponentBehavior: Bound

import QtQuick
import Quickshell
import Quickshell.Wayland
import "../core"
import "../kit"

// A border that lets clicks through, and a button that stops the work. The
// daemon knows both layers by name, and never clicks on the second.
Variants {
  model: Quickshell.screens

  Scope {
    id: monitor

    required property ShellScreen modelData

    PanelWindow { // qmllint disable uncreatable-type
      screen: monitor.modelData
      anchors { top: true; bottom: true; left: true; right: true }
      color: "transparent"
      exclusionMode: ExclusionMode.Ignore
      mask: Region {}
      WlrLayershell.namespace: "otomo-hands"
      WlrLayershell.layer: WlrLayer.Overlay

      Rectangle {
        anchors.fill: parent
        color: "transparent"
        border.color: Look.accent
        border.width: Look.space(3)
      }
    }

    PanelWindow { // qmllint disable uncreatable-type
      screen: monitor.modelData
      anchors.top: true
      implicitWidth: words.implicitWidth + 2 * Look.gap
      implicitHeight: words.implicitHeight + Look.inset
      color: Look.accent
      exclusionMode: ExclusionMode.Ignore
      WlrLayershell.namespace: "otomo-hands-stop"
      WlrLayershell.layer: WlrLayer.Overlay

      Label {
        id: words

        anchors.centerIn: parent
        text: "Otomo has the mouse and keyboard · Click to stop"
        color: Qt.alpha(Look.background, 1)
        font.bold: true
      }

      MouseArea {
        anchors.fill: parent
        cursorShape: Qt.PointingHandCursor
        onClicked: Daemon.send("cancel.all", {})
      }
    }
  }
}
