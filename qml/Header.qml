pragma ComponentBehavior: Bound

import QtQuick
import "core"
import "kit"
import "voice"

// The tabs, or under a tab the way back.
Item {
  id: root

  required property string title

  implicitHeight: Look.space(30)

  Divider { anchors.bottom: parent.bottom }

  Row {
    height: parent.height
    spacing: Look.space(18)
    visible: root.title === ""

    Repeater {
      model: Otomo.tabs

      Label {
        id: tab

        required property var modelData
        readonly property bool current: Otomo.tab === tab.modelData.name

        height: root.height
        topPadding: Look.space(2)
        text: tab.modelData.title
        color: tab.current || pointer.containsMouse ? Look.text : Look.dim
        font.pixelSize: Look.subtitle
        font.bold: true

        Rectangle {
          anchors.bottom: parent.bottom
          width: parent.width
          height: Look.space(2)
          color: Look.accent
          visible: tab.current
        }

        Rectangle {
          x: parent.width + Look.space(2)
          y: Look.space(2)
          width: Look.space(5)
          height: width
          radius: width / 2
          color: Look.accent
          visible: ({ digest: Otomo.unread > 0, settings: !!Otomo.status.release })[tab.modelData.name] ?? false
        }

        MouseArea {
          id: pointer

          anchors.fill: parent
          anchors.margins: -Look.space(6)
          hoverEnabled: true
          cursorShape: Qt.PointingHandCursor
          onClicked: Otomo.showTab(tab.modelData.name)
        }
      }
    }
  }

  Loader {
    active: root.title !== ""

    sourceComponent: Row {
      spacing: Look.space(6)

      IconButton {
        iconText: Icons.back
        tooltipText: "Back  Esc"
        focusable: false
        onClicked: Otomo.back()
      }

      Label {
        topPadding: Look.space(2)
        text: root.title
        font.pixelSize: Look.subtitle
        font.bold: true
      }
    }
  }

  // These are made while the panel fades in, not before.
  Loader {
    anchors.right: parent.right
    active: Otomo.drawn
    visible: Otomo.page === "ask" && !Daemon.down

    sourceComponent: Row {
      spacing: Look.space(4)

      IconButton {
        visible: Voice.enabled
        iconText: Icons.talk
        tooltipText: "Talk"
        focusable: false
        onClicked: Voice.talk("voice.new")
      }

      IconButton {
        iconText: Icons.history
        tooltipText: "History  Ctrl+H"
        focusable: false
        onClicked: Otomo.enter("history")
      }

      IconButton {
        iconText: Icons.plus
        tooltipText: "New chat  Ctrl+N"
        focusable: false
        onClicked: Otomo.newChat()
      }
    }
  }
}
