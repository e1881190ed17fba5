import QtQuick
import "../core"
import "../kit"

// Takes a service's key, and never shows the one that is stored.
ListRow {
  id: root

  required property string provider

  function store(key: string): void {
    field.text = ""
    root.forceActiveFocus()
    Otomo.act("voice.key", { provider: root.provider, key: key }, () => Daemon.changed("settings"))
  }

  detail: "Enter stores it on this machine"

  onClicked: field.forceActiveFocus()

  Field {
    id: field

    implicitWidth: Look.space(170)
    verticalPadding: Look.space(4)
    font.pixelSize: Look.small
    activeFocusOnTab: false
    password: true
    placeholderText: "Paste a new key"

    Keys.onReturnPressed: if (field.text.trim() !== "") root.store(field.text.trim())
    Keys.onEnterPressed: if (field.text.trim() !== "") root.store(field.text.trim())
  }

  IconButton {
    iconText: Icons.remove
    tooltipText: "Erase the stored key, for every use of it"
    hoverColor: Look.urgent
    onClicked: root.store("")
  }
}
