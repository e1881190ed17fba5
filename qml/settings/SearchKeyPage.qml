import QtQuick
import QtQuick.Layouts
import "../core"
import "../kit"

// Takes a key for the Brave Search API.
FocusScope {
  id: root

  property bool busy: false

  function send(key: string): void {
    root.busy = true
    Daemon.call(root, "web.key", { key: key }, (result, error) => {
      root.busy = false
      if (!error) Otomo.back()
      Otomo.report(result, error)
    })
  }

  implicitHeight: layout.implicitHeight

  ColumnLayout {
    id: layout

    width: root.width
    spacing: Look.gap

    Hero {
      icon: Icons.search
      title: "Brave Search"
      meta: "Keys come from api.search.brave.com"
    }

    Field {
      id: field

      Layout.fillWidth: true
      focus: true
      password: true
      placeholderText: "API key"
      onAccepted: if (use.enabled) root.send(field.text)
    }

    RowLayout {
      spacing: Look.space(6)

      Caption {
        Layout.fillWidth: true
        text: "It is tried with one search, then stored on this machine."
        wrapMode: Text.Wrap
      }

      Action {
        text: "Erase key"
        onClicked: root.send("")
      }

      Action {
        id: use

        text: root.busy ? "Trying…" : "Use Brave"
        primary: true
        enabled: !root.busy && field.text.trim() !== ""
        onClicked: root.send(field.text)
      }
    }
  }
}
