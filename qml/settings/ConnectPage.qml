pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import "../core"
import "../kit"

// Checks a provider's key or a server's address, keeps it, and leads on to its models.
FocusScope {
  id: root

  readonly property var choices: (providers.result ?? []).concat([{ name: "", title: "Local or other server", url: "Ollama, llama.cpp, LM Studio, OpenRouter: anything OpenAI-compatible" }])
  property string chosen: "openai"
  property bool busy: false

  function choose(name: string): void {
    root.chosen = name
    key.text = ""
    Otomo.message = ""
    if (name === "") address.forceActiveFocus()
    else key.forceActiveFocus()
  }

  function submit(): void {
    if (root.busy) return
    root.busy = true
    const login = { provider: root.chosen, url: address.text || address.placeholderText, key: key.text }
    Daemon.call(root, "provider.connect", Otomo.withKeys(login), (result, error) => {
      root.busy = false
      Otomo.report(null, error)
      if (error) return
      if (result.models.length > 1 || !Otomo.needsModel) Otomo.enter("models")
      else Otomo.act("chat.model", { id: result.models[0] }, () => Otomo.showTab("ask"))
    })
  }

  implicitHeight: layout.implicitHeight

  Query {
    id: providers

    method: "provider.list"
    topics: ["settings"]
  }

  ColumnLayout {
    id: layout

    anchors.fill: parent
    spacing: Look.space(8)

    Scroller {
      Layout.fillWidth: true
      Layout.fillHeight: true

      Repeater {
        model: root.choices

        ListRow {
          required property var modelData

          width: parent.width
          title: modelData.title
          detail: modelData.url
          current: root.chosen === modelData.name
          onClicked: root.choose(modelData.name)
        }
      }
    }

    Field {
      id: address

      Layout.fillWidth: true
      visible: root.chosen === ""
      placeholderText: "http://127.0.0.1:11434/v1"
      onAccepted: root.submit()
    }

    Field {
      id: key

      Layout.fillWidth: true
      focus: true
      password: true
      placeholderText: root.chosen === "" ? "API key, if it needs one" : "API key"
      onAccepted: root.submit()
    }

    RowLayout {
      spacing: Look.space(6)

      Caption {
        Layout.fillWidth: true
        text: "A key is checked, then stored on this machine."
        wrapMode: Text.Wrap
      }

      Action {
        visible: root.chosen !== "" && !Otomo.needsModel
        text: "Erase key"
        onClicked: Otomo.act("logout", { provider: root.chosen }, () => Otomo.report({ message: "The key is erased." }, ""))
      }

      Action {
        text: root.busy ? "Checking…" : "Connect"
        primary: true
        onClicked: root.submit()
      }
    }
  }
}
