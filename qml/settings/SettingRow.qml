pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import "../core"
import "../kit"

// One row of the schema: a switch, a choice, a field, a button, or the way to a page.
ListRow {
  id: root

  required property var row
  readonly property string control: root.row.control ?? ""
  readonly property string value: root.row.value ?? ""
  readonly property string label: root.row.label ?? ""
  property bool confirming: false

  signal intended(string method, var params)
  signal leaving()

  function set(value: string): void { root.intended("settings.set", { key: root.row.key, value: value }) }

  function turn(by: int): void {
    const options = root.row.options
    root.set(options[(options.indexOf(root.value) + by + options.length) % options.length])
  }

  function leave(): void {
    root.leaving()
    Otomo.enter(root.row.page)
  }

  function carryOut(): void {
    root.confirming = false
    root.forceActiveFocus()
    if (root.control === "page") root.leave()
    else if (root.control === "switch") root.set(root.value === "true" ? "false" : "true")
    else if (root.control === "choice") root.turn(1)
    else if (root.control === "button") root.intended(root.row.method, root.row.params ?? {})
    else if (root.control === "field") (editor.item as Item).forceActiveFocus()
  }

  function cancel(): void {
    root.confirming = false
    root.forceActiveFocus()
  }

  title: root.label
  detail: root.confirming ? root.row.confirm : root.row.help ?? ""
  detailColor: root.confirming ? Look.urgent : Look.dim
  detailLines: 8
  note: root.control === "page" ? root.value : ""

  onLabelChanged: root.confirming = false
  // Switching something dangerous off needs no second thought.
  onClicked: {
    root.forceActiveFocus()
    if (root.row.confirm && root.value !== "true") root.confirming = !root.confirming
    else root.carryOut()
  }

  Keys.onPressed: event => {
    const sideways = event.key === Qt.Key_Left || event.key === Qt.Key_Right
    if (event.key === Qt.Key_Escape && root.confirming) root.cancel()
    else if (sideways && root.control === "choice") root.turn(event.key === Qt.Key_Left ? -1 : 1)
    else return
    event.accepted = true
  }

  Loader {
    id: editor

    sourceComponent: root.confirming ? confirmation : ({ page: arrow, switch: toggle, choice, field, button })[root.control] ?? null
  }

  Component {
    id: arrow

    Arrow {}
  }

  Component {
    id: toggle

    Switch {
      checked: root.value === "true"
      tint: root.row.confirm ? Look.urgent : Look.accent
    }
  }

  Component {
    id: choice

    Label {
      text: `‹ ${root.value} ›`
      color: Look.accent
      font.pixelSize: Look.small
    }
  }

  Component {
    id: field

    Field {
      id: input

      numeric: /^\d+$/.test(root.value)
      implicitWidth: Look.space(input.numeric ? 70 : 170)
      verticalPadding: Look.space(4)
      font.pixelSize: Look.small
      activeFocusOnTab: false
      autoScroll: input.activeFocus
      text: root.value
      onEditingFinished: {
        if (input.text !== root.value) root.set(input.text)
        input.text = Qt.binding(() => root.value)
      }

      Keys.onReturnPressed: root.forceActiveFocus()
      Keys.onEscapePressed: {
        input.text = root.value
        root.forceActiveFocus()
      }
    }
  }

  Component {
    id: button

    Action {
      focusable: false
      text: root.row.button ?? ""
      onClicked: root.clicked()
    }
  }

  // Cancel lies where the button was, so that a double click destroys nothing.
  Component {
    id: confirmation

    RowLayout {
      Action {
        text: root.row.button ?? "Turn on"
        alarming: true
        onClicked: root.carryOut()
      }

      Action {
        text: "Cancel"
        onClicked: root.cancel()
      }
    }
  }
}
