import QtQuick
import "../core"
import "../digest"
import "../kit"
import "../settings"

// Describes a connector for the default agent to build, and gives agents the skill for that.
Page {
  id: root

  spacing: Look.space(8)
  problem: skill.error

  Component.onCompleted: wish.takeFocus()

  Query {
    id: skill

    method: "connector.skill"
    topics: ["sources"]
  }

  Words { text: "Say which service to read, and what of it matters. Your default agent builds a connector for it, once you have seen the prompt." }

  Input {
    id: wish

    placeholder: "Linear issues that are assigned to me"
    button: "Build…"
    text: Chosen.wish
    onTextChanged: Chosen.wish = wish.text
    onSubmitted: Otomo.act("connector.build", { text: wish.text }, offer => Place.showOffer(offer))
  }

  Words {
    text: "A connector runs in a sandbox, without your files, and reaches only the hosts that it declares. It arrives switched off. Leave tokens out of the description: you enter them afterwards."
    color: Look.dim
    font.pixelSize: Look.caption
  }

  Divider {}

  Column {
    width: parent.width

    ListRow {
      width: parent.width
      title: "Add an RSS or Atom feed"
      onClicked: Chosen.show("feeds")

      Arrow {}
    }

    ListRow {
      width: parent.width
      title: "Add a calendar"
      onClicked: Chosen.show("calendar")

      Arrow {}
    }

    SettingRow {
      readonly property bool installed: skill.result?.installed ?? false

      width: parent.width
      row: ({
        control: "button", label: "Agent skill", help: "Lets your coding agents write connectors in any conversation.",
        button: installed ? "Remove" : "Install", method: "connector.skill.set", params: { installed: !installed }
      })
      onIntended: (method, params) => skill.change(method, params)
    }
  }
}
