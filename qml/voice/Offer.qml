import QtQuick
import "../core"
import "../kit"

// The first run's offer of voice. Either answer puts it away for good.
Row {
  visible: Voice.offered

  Action {
    anchors.verticalCenter: parent.verticalCenter
    bordered: false
    iconText: Icons.microphone
    text: "Turn on voice"
    foreground: Look.accent
    horizontalPadding: Look.space(5)
    verticalPadding: Look.space(2)
    onClicked: {
      Otomo.act("voice.enable", { on: true }, null)
      Otomo.enter("voice")
    }
  }

  IconButton {
    iconText: Icons.close
    tooltipText: "Not now; Settings has it too"
    onClicked: Otomo.act("voice.enable", { on: false }, null)
  }
}
