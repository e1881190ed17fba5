pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import "../core"
import "../kit"
import "../settings"

// Voice's settings. The daemon lists the rows; those whose choices depend on this machine open into them.
FocusScope {
  id: root

  readonly property var sections: schema.result ?? []
  readonly property string hotkey: (installed.result?.hotkeys ?? []).find(key => key.label === "Talk" && key.state === "bound")?.chord ?? ""

  function set(key: string, value: string): void { schema.change("settings.set", { key: key, value: value }) }

  function choices(key: string): var {
    if (key === "voice.engine") return [
      { value: "local", title: "The engines above", detail: "Dictation, your model, then speech" },
      { value: "live", title: "GPT-Live", detail: "OpenAI hears you and answers at once. It is paid by the minute." }
    ]
    if (key === "voice.microphone") return [{ value: "", title: "System default" }]
      .concat((microphones.result ?? []).map(microphone => ({ value: microphone.name, title: microphone.title, note: microphone.default ? "default" : "" })))
    return [{ value: "", title: "Default" }].concat((voices.result ?? []).map(voice => ({ value: voice.id, title: voice.title })))
  }

  implicitHeight: scroller.implicitHeight

  Component.onDestruction: if (Voice.testing !== "") Voice.cancel()

  Query { id: schema; method: "settings.voice"; topics: ["settings"] }

  Query { id: installed; method: "install.status" }

  Query { id: microphones; method: "voice.microphones"; topics: ["settings"] }

  Query { id: known; method: "voice.engines"; params: Otomo.withKeys({}); topics: ["settings"] }

  Query { id: voices; method: "voice.voices"; params: Otomo.withKeys({}); topics: ["settings"] }

  Scroller {
    id: scroller

    anchors.fill: parent
    focus: true

    RowLayout {
      width: parent.width
      spacing: Look.space(4)

      Face {
        Layout.leftMargin: Look.space(4)
        Layout.preferredWidth: Look.space(52)
        Layout.preferredHeight: Look.space(52)
        mood: !Voice.enabled ? "resting" : Voice.testing === "microphone" ? "listening" : "speaking"
        levels: Voice.levels
        still: Voice.still
      }

      ListRow {
        Layout.fillWidth: true
        title: "Talk to Otomo"
        detail: !Voice.enabled ? "Until this is on, Otomo neither listens nor speaks."
          : `${root.hotkey.replace(/ /g, "") || "A right click on the bar icon"} starts a conversation, and Alt+V dictates into a text box.`
        detailLines: 3
        onClicked: schema.change("voice.enable", { on: !Voice.enabled })

        Switch { checked: Voice.enabled }
      }
    }

    Repeater {
      model: root.sections.length

      Column {
        id: section

        required property int index
        readonly property var rows: root.sections[section.index]?.rows ?? []

        width: parent.width

        Heading { text: root.sections[section.index]?.title ?? "" }

        Repeater {
          model: section.rows.length

          Loader {
            id: slot

            required property int index
            readonly property var row: section.rows[slot.index] ?? ({})
            readonly property string key: slot.row.key ?? ""

            width: section.width
            sourceComponent: ({
              "voice.engine": picker,
              "voice.microphone": picker,
              "voice.speech.voice": picker,
              "voice.dictation.engine": engine,
              "voice.speech.engine": engine,
              "voice.test": test,
              "voice.key": secret
            })[slot.key || slot.row.method] ?? plain

            Component {
              id: picker

              Picker {
                head.title: slot.row.label ?? ""
                head.detail: Look.sentence(slot.key === "voice.microphone" ? microphones.error : "")
                head.detailColor: Look.urgent
                value: slot.row.value ?? ""
                options: root.choices(slot.key)
                onPicked: value => root.set(slot.key, value)
              }
            }

            Component {
              id: engine

              EnginePicker {
                head.title: slot.row.label ?? ""
                value: slot.row.value ?? ""
                engines: (known.result ?? []).filter(engine => slot.key === `voice.${engine.job}.engine`)
                mayBeSilent: slot.key === "voice.speech.engine"
                onPicked: value => {
                  // A voice belongs to its engine.
                  if (mayBeSilent && value !== slot.row.value) root.set("voice.speech.voice", "")
                  root.set(slot.key, value)
                }
              }
            }

            Component {
              id: test

              TestRow {
                title: slot.row.label ?? ""
                detail: slot.row.help ?? ""
                what: slot.row.params?.what ?? "speech"
              }
            }

            Component {
              id: secret

              KeyRow {
                title: slot.row.label ?? ""
                provider: slot.row.params?.provider ?? ""
              }
            }

            Component {
              id: plain

              SettingRow {
                row: slot.row
                onIntended: (method, params) => schema.change(method, params)
              }
            }
          }
        }
      }
    }
  }
}
