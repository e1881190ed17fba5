import QtQuick
import QtQuick.Layouts
import "../core"
import "../kit"

// A sign-in: what the user is to do while it waits, and then how it ended.
ColumnLayout {
  id: root

  required property var attempt
  required property string title
  readonly property bool waiting: root.attempt.waiting ?? false

  signal ended()

  spacing: Look.space(12)

  onWaitingChanged: if (root.waiting) Qt.callLater(() => copy.forceActiveFocus()); else root.ended()

  Hero {
    Layout.fillWidth: true
    visible: root.waiting
    icon: Icons.open
    title: root.attempt.code ?? "Waiting for you"
    meta: "Signing in to " + root.title
  }

  Label {
    Layout.fillWidth: true
    visible: root.waiting
    text: root.attempt.progress ?? ""
    wrapMode: Text.Wrap
  }

  RowLayout {
    Layout.alignment: Qt.AlignRight
    visible: root.waiting
    spacing: Look.space(6)

    Action {
      text: "Cancel"
      onClicked: Otomo.act("signin.cancel", {}, null)
    }

    Action {
      id: copy

      text: "Copy link"
      primary: true
      onClicked: Otomo.act("signin.copy", {}, null)
    }
  }

  Notice {
    Layout.fillWidth: true
    visible: !root.waiting
    text: root.attempt.error ?? root.attempt.progress ?? ""
    alarming: root.attempt.error !== undefined
  }
}
