pragma ComponentBehavior: Bound

import QtQuick
import "../core"
import "../kit"

// Every field of Desk.form. The daemon checks them.
Page {
  id: root

  readonly property var form: Desk.form ?? ({})

  function set(fields: var): void { Desk.form = Desk.spec(root.form, fields) }

  function setSource(index: int, address: string): void {
    const sources = Array.from(root.form.sources)
    sources[index] = address
    root.set({ sources: sources })
  }

  function save(): void { Otomo.act("research.save", root.form, topic => Desk.show(topic.id)) }

  function leave(): void {
    if (Desk.topic === 0) Otomo.back()
    else Desk.form = null
  }

  spacing: Look.space(6)

  Keys.onEscapePressed: root.leave()
  Keys.onReturnPressed: root.save()

  foot: [
    Divider {},
    Strip {
      Action {
        text: Desk.topic === 0 ? "Start researching" : "Save"
        primary: true
        onClicked: root.save()
      }

      Action {
        text: "Cancel"
        onClicked: root.leave()
      }
    }
  ]

  Field {
    id: question

    x: Look.inset
    width: parent.width - 2 * Look.inset
    placeholderText: "The question to keep current"
    onTextEdited: root.set({ question: question.text })
    Component.onCompleted: {
      question.text = root.form.question
      question.focus = true
    }
  }

  Line {
    name: "Name"
    placeholder: "Optional"
    initial: root.form.name ?? ""
    onEdited: text => root.set({ name: text })
  }

  Repeater {
    model: [["cadence", "How often"], ["depth", "Depth"], ["window", "Window"]]

    Picks {
      required property var modelData

      name: modelData[1]
      options: Desk.choices[modelData[0] + "s"]
      values: [root.form[modelData[0]]]
      onPicked: value => root.set({ [modelData[0]]: value })
    }
  }

  // One empty line follows the sources, up to eight.
  Repeater {
    model: 8

    Line {
      required property int index

      visible: index <= (root.form.sources?.length ?? 0)
      name: index === 0 ? "Sources" : ""
      placeholder: index === 0 ? "A page to read every time" : "Another"
      initial: root.form.sources?.[index] ?? ""
      onEdited: text => root.setSource(index, text)
    }
  }

  Words {
    topPadding: Look.space(4)
    text: Desk.choices.means
    color: Look.dim
    font.pixelSize: Look.caption
  }
}
