pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import "../core"
import "../kit"

// Connects a provider by a sign-in, a key or an address, and leads on to its models.
FocusScope {
  id: root

  readonly property var other: ({ name: "", title: "Local or other server", detail: "Ollama, llama.cpp, LM Studio: anything OpenAI-compatible", way: "address" })
  readonly property var choices: (providers.result ?? []).concat([root.other])
  readonly property var chosen: root.choices.find(choice => choice.name === root.name) ?? ({ way: "browser" })
  readonly property bool takesKey: ["key", "code", "address"].includes(root.chosen.way)
  readonly property bool signsIn: root.chosen.way === "browser" || root.chosen.way === "code" && key.text === ""
  readonly property var signIn: attempt.result ?? ({})
  readonly property bool waiting: root.signIn.waiting ?? false
  property string name: root.signIn.provider ?? "chatgpt"
  property var servers: []
  property bool busy: false

  function choose(name: string): void {
    root.name = name
    key.text = ""
    Otomo.message = ""
    if (name === "") address.forceActiveFocus()
    else if (root.takesKey) key.forceActiveFocus()
    else go.forceActiveFocus()
  }

  function call(method: string, params: var, then: var): void {
    if (root.busy) return
    root.busy = true
    Daemon.call(root, method, params, (result, error) => {
      root.busy = false
      Otomo.report(null, error)
      if (!error) then(result)
    })
  }

  function connectTo(url: string): void {
    root.call("provider.connect", Otomo.withKeys({ provider: root.name, url: url, key: key.text }), result => {
      if (result.models.length > 1 || !Otomo.needsModel) Otomo.enter("models")
      else Otomo.act("chat.model", { id: result.models[0] }, () => Otomo.showTab("ask"))
    })
  }

  function find(): void {
    root.call("provider.find", {}, found => {
      root.servers = found
      if (found.length === 1) root.connectTo(found[0].url)
    })
  }

  function submit(): void {
    if (root.waiting) return
    if (root.signsIn) root.call("signin.start", { provider: root.name }, () => {})
    else if (root.name === "" && address.text === "") root.find()
    else root.connectTo(address.text)
  }

  implicitHeight: layout.implicitHeight

  Query {
    id: providers

    method: "provider.list"
    topics: ["settings"]
  }

  Query {
    id: attempt

    method: "signin.status"
    topics: ["settings"]
  }

  ColumnLayout {
    id: layout

    anchors.fill: parent
    spacing: Look.space(8)

    Scroller {
      Layout.fillWidth: true
      Layout.fillHeight: true
      visible: !root.waiting

      Repeater {
        model: root.choices

        ListRow {
          required property var modelData

          width: parent.width
          title: modelData.title
          detail: modelData.detail
          note: modelData.stored ? "Connected" : ""
          current: root.name === modelData.name
          onClicked: root.choose(modelData.name)
        }
      }

      Repeater {
        model: root.name === "" ? root.servers : []

        ListRow {
          required property var modelData

          width: parent.width
          icon: Icons.forward
          title: modelData.title
          detail: modelData.url
          note: modelData.models.length === 1 ? "1 model" : modelData.models.length + " models"
          onClicked: root.connectTo(modelData.url)
        }
      }
    }

    SignIn {
      Layout.fillWidth: true
      visible: root.signIn.provider === root.name || root.waiting
      attempt: root.signIn
      title: root.choices.find(choice => choice.name === root.signIn.provider)?.title ?? ""
      onEnded: go.forceActiveFocus()
    }

    Field {
      id: address

      Layout.fillWidth: true
      visible: root.name === "" && !root.waiting
      placeholderText: "Address, or nothing to look on this machine"
      onAccepted: root.submit()
    }

    Field {
      id: key

      Layout.fillWidth: true
      visible: root.takesKey && !root.waiting
      password: true
      placeholderText: ({ address: "API key, if it needs one", code: "API key, or nothing to sign in" })[root.chosen.way] ?? "API key"
      onAccepted: root.submit()
    }

    RowLayout {
      visible: !root.waiting
      spacing: Look.space(6)

      Caption {
        Layout.fillWidth: true
        text: root.signsIn ? "Opens your browser."
          : root.chosen.way === "harness" ? "It asks here before it changes anything."
          : "A key is checked, then stored on this machine."
        wrapMode: Text.Wrap
      }

      Action {
        visible: root.chosen.stored ?? false
        text: root.chosen.way === "key" ? "Erase key" : "Sign out"
        onClicked: Otomo.act("logout", { provider: root.name }, () => go.forceActiveFocus())
      }

      Action {
        id: go

        readonly property bool done: root.chosen.way === "browser" && (root.chosen.stored ?? false)

        focus: true
        text: root.busy ? "Checking…"
          : go.done ? "Choose a model"
          : root.chosen.way === "browser" ? "Continue with ChatGPT"
          : root.signsIn ? "Sign in"
          : root.name === "" && address.text === "" ? "Find servers" : "Connect"
        primary: true
        onClicked: go.done ? Otomo.enter("models") : root.submit()
      }
    }
  }
}
