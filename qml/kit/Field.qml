pragma ComponentBehavior: Bound

import QtQuick
import qs.Ui as Ui
import "../voice"

// One line of input. It takes dictation, unless it is a secret or a number.
// Its placeholder must hold no outside text: Qt reads markup there.
Ui.TextField {
  id: root

  property bool numeric: false

  foreground: Look.text
  placeholderTextColor: Look.dim
  rightPadding: root.leftPadding + (microphone.active ? microphone.width - Look.space(4) : 0)

  FocusRing { border.color: Look.dim }

  Loader {
    id: microphone

    anchors.right: parent.right
    anchors.rightMargin: Look.space(4)
    anchors.verticalCenter: parent.verticalCenter
    active: Voice.enabled && !root.password && !root.numeric && !root.readOnly
    opacity: root.activeFocus || root.hovered ? 1 : 0
    sourceComponent: Dictate { target: root }
  }
}
