pragma ComponentBehavior: Bound

import QtQuick
import "../kit"
import "../settings"

// What a source must be told: the addresses that it reads, or a connector's fields.
Column {
  id: root

  required property var source
  readonly property var addresses: root.source.addresses ?? []
  readonly property var fields: root.source.fields ?? []

  // then is called if it worked.
  signal intended(string method, var params, var then)

  width: parent.width
  visible: !!root.source.takes || root.fields.length > 0
  spacing: Look.space(4)

  Heading { text: root.source.takes ? root.source.takes + "s" : "Setup" }

  Repeater {
    model: root.addresses.length

    SettingRow {
      required property int index
      readonly property var address: root.addresses[index] ?? ({})

      width: root.width
      row: ({
        control: "button", label: address.label, help: address.where, button: "Remove", confirm: "Remove it, and forget its address?",
        method: "source.address.remove", params: { address: address.id }
      })
      onIntended: (method, params) => root.intended(method, params, () => adder.takeFocus())
    }
  }

  Input {
    id: adder

    visible: !!root.source.takes
    placeholder: `The address of a ${root.source.takes}, or a file`
    button: "Add"
    onSubmitted: root.intended("source.address.add", { address: adder.text }, () => adder.text = "")
  }

  Repeater {
    model: root.fields.length

    Column {
      id: line

      required property int index
      readonly property var field: root.fields[line.index] ?? ({})
      readonly property string value: line.field.value ?? ""

      width: root.width
      bottomPadding: Look.space(4)
      spacing: Look.space(3)

      onValueChanged: input.text = line.value

      Words { text: (line.field.label ?? "") + (line.field.optional ? " (optional)" : "") }

      Input {
        id: input

        secret: line.field.secret ?? false
        text: line.value
        placeholder: input.secret && line.field.set ? "Saved. Type a new one to replace it" : ""
        button: "Save"
        ready: input.text.trim() !== line.value
        onSubmitted: root.intended("source.set", { field: line.field.id, value: input.text }, () => { if (input.secret) input.text = "" })
      }

      Words {
        text: line.field.help ?? ""
        color: Look.dim
        font.pixelSize: Look.caption
      }
    }
  }
}
