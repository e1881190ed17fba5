import QtQuick
import "../core"
import "../kit"

// The conversation's buttons.
Row {
  spacing: Look.space(2)

  IconButton {
    visible: Voice.now.engine !== "live" && (Voice.phase === "speaking" || Voice.phase === "listening" && !!Voice.now.hearing)
    iconText: Voice.phase === "speaking" ? Icons.microphone : Icons.up
    tooltipText: Voice.phase === "speaking" ? "Interrupt" : "That is all"
    onClicked: Voice.talk("voice.toggle")
  }

  IconButton {
    visible: !!Voice.now.conversation
    iconText: Icons.open
    tooltipText: "Go on in the panel"
    onClicked: {
      Otomo.open("ask")
      Otomo.openChat(Voice.now.conversation)
      Voice.cancel()
    }
  }

  IconButton {
    visible: Voice.phase !== "error"
    iconText: Voice.docked ? Icons.floating : Icons.dock
    tooltipText: Voice.docked ? "Float" : "Dock beside the app"
    onClicked: Voice.toggleDock()
  }

  IconButton {
    visible: Voice.phase !== "error" && Voice.phase !== "approval"
    iconText: Voice.mini ? Icons.grow : Icons.shrink
    tooltipText: Voice.mini ? "Show captions" : "Only the face"
    onClicked: Voice.toggleView()
  }

  IconButton {
    iconText: Icons.close
    tooltipText: "End"
    onClicked: Voice.cancel()
  }
}
