import QtQuick
import QtQuick.Layouts
import Quickshell
import "../kit"

// The conversation as a real window, which the daemon finds by its title and tiles beside an app.
FloatingWindow {
  id: root

  title: "Otomo voice"
  implicitWidth: Look.space(360)
  implicitHeight: Look.space(480)
  color: Look.background

  onClosed: Voice.cancel()

  ColumnLayout {
    anchors.fill: parent
    anchors.margins: Look.space(14)
    spacing: Look.gap
    focus: true

    Keys.onEscapePressed: Voice.cancel()

    Controls { Layout.alignment: Qt.AlignRight }

    Item { Layout.fillHeight: Voice.mini }

    Portrait {
      Layout.alignment: Qt.AlignHCenter
      Layout.preferredWidth: Math.min(Look.space(150), root.width - Look.space(28), root.height / 3)
      Layout.preferredHeight: Layout.preferredWidth
    }

    Status {
      Layout.alignment: Qt.AlignHCenter
      visible: !Voice.mini
    }

    CameraBadge {
      Layout.alignment: Qt.AlignHCenter
      visible: Voice.mini && Voice.camera
    }

    Captions {
      Layout.fillWidth: true
      Layout.fillHeight: true
      Layout.preferredHeight: 0
      lines: Voice.mini ? [] : Voice.now.captions ?? []
    }

    Footer {
      Layout.fillWidth: true
      Layout.fillHeight: false
      visible: useful && !Voice.mini
    }
  }

  Countdown {
    anchors.bottom: parent.bottom
    width: parent.width
  }
}
