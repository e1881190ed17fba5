import QtQuick
import "../core"
import "../kit"

// The whole prompt that the default agent would get. No button has the focus at
// first, so the key that opened this cannot also agree to it.
Page {
  id: root

  function send(): void {
    Otomo.act("digest.handoff.send", { token: Place.offer.token }, () => Otomo.close())
  }

  Component.onDestruction: Place.offer = ({})

  head: [
    Words {
      text: Place.offer.reason ?? ""
      color: Look.dim
    },
    Words {
      text: Place.offer.confirm ?? ""
      font.pixelSize: Look.body
    }
  ]

  foot: Strip {
    Action {
      text: "Cancel"
      onClicked: Otomo.back()
    }

    Action {
      text: "Start the agent"
      primary: true
      onClicked: root.send()
    }
  }

  Rectangle {
    width: parent.width
    height: prompt.height
    color: Look.fill
    radius: Look.radius

    Words {
      id: prompt

      padding: Look.inset
      text: Place.offer.prompt ?? ""
      font.features: Look.noLigatures
    }
  }
}
