import QtQuick
import QtQuick.Layouts
import "../core"
import "../kit"

// Says that a newer version is out.
Rectangle {
  id: root

  readonly property string version: Otomo.status.release ?? ""

  implicitHeight: layout.implicitHeight + 2 * Look.space(6)
  color: Qt.alpha(Look.accent, 0.1)
  radius: Look.radius

  RowLayout {
    id: layout

    x: Look.inset
    y: Look.space(6)
    width: root.width - Look.inset - Look.space(6)
    spacing: Look.space(8)

    Label {
      text: Icons.download
      color: Look.accent
    }

    Label {
      Layout.fillWidth: true
      text: `Otomo ${root.version} is out`
      font.pixelSize: Look.small
      font.bold: true
    }

    Action {
      text: "View release"
      onClicked: Otomo.act("release.open", {}, () => Otomo.close())
    }

    IconButton {
      iconText: Icons.close
      tooltipText: "Dismiss this version"
      onClicked: {
        root.nextItemInFocusChain(false).forceActiveFocus()
        Otomo.act("release.dismiss", { id: root.version }, null)
      }
    }
  }
}
