import QtQuick
import "../core"
import "../kit"

// Takes a service's key, and never shows the one that is stored.
ListRow {
  id: root

  required property string provider
  property bool doomed: false

  function store(key: string): void {
    field.text = ""
    root.doomed = false
    root.forceActiveFocus()
    Otomo.act("voice.key", { provider: root.provider, key: key }, null)
  }

  detail: root.doomed ? "Press again to erase it, for every use" : "Enter stores it on this machine"
  detailColor: root.doomed ? Look.urgent : Look.dim

  onProviderChanged: root.doomed = false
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
    tooltipText: "Erase the stored key"
    foreground: root.doomed ? Look.urgent : Look.dim
    hoverColor: Look.urgent
    onClicked: root.doomed ? root.store("") : root.doomed = true
    onActiveFocusChanged: if (!activeFocus) root.doomed = false
  }
}
