pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import "../core"
import "../kit"
import "../voice"

// What can be done with a turn that is over.
RowLayout {
  id: root

  required property var row

  spacing: Look.space(2)

  Item { implicitWidth: Look.space(3) }

  CopyButton {
    visible: !!root.row.can_copy
    row: root.row.index
  }

  Loader {
    active: Voice.enabled && !!root.row.can_copy
    visible: active
    sourceComponent: ReadAloud { what: ({ turn: root.row.turn }) }
  }

  IconButton {
    visible: !!root.row.can_retry
    iconText: Icons.retry
    tooltipText: "Ask again  Ctrl+R"
    onClicked: Otomo.act("chat.retry", Otomo.withKeys({}), null)
  }

  Action {
    visible: !!root.row.can_undo
    bordered: false
    iconText: Icons.undo
    text: "Undo"
    foreground: Look.accent
    horizontalPadding: Look.space(5)
    verticalPadding: Look.space(2)
    onClicked: Otomo.act("chat.undo", { id: root.row.turn }, null)
  }

  Caption {
    visible: text !== ""
    leftPadding: Look.space(6)
    text: root.row.text
  }

  Item { Layout.fillWidth: true }

  // Only the last turn can be asked again, and only it leads on.
  Loader {
    active: !!root.row.can_retry
    visible: active

    sourceComponent: Row {
      spacing: Look.space(4)

      Action {
        anchors.verticalCenter: parent.verticalCenter
        visible: Herdr.available
        bordered: false
        iconText: Icons.terminal
        text: "Continue in Herdr"
        foreground: Look.dim
        horizontalPadding: Look.space(5)
        verticalPadding: Look.space(2)
        onClicked: Herdr.handOver("herdr.continue", {})
      }

      Offer {}
    }
  }
}
