import QtQuick.Layouts
import "../core"
import "../kit"
import "../voice"

// The first thing that a new user sees.
ColumnLayout {
  spacing: Look.gap

  RowLayout {
    Hero {
      Layout.fillWidth: true
      icon: Icons.otomo
      tint: Look.accent
      title: "Otomo"
      meta: "Ask, and it acts"
    }

    Action {
      text: "Connect a model"
      primary: true
      onClicked: Otomo.enter("connect")
    }
  }

  Label {
    Layout.fillWidth: true
    text: "A model answers questions and drives your desktop. Anything consequential asks you first."
    color: Look.dim
    font.pixelSize: Look.small
    wrapMode: Label.Wrap
  }

  Offer { Layout.topMargin: -Look.space(6) }
}
