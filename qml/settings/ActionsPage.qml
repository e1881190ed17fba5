pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import "../core"
import "../kit"

// Adds, edits, removes and reorders the quick actions.
FocusScope {
  id: root

  readonly property int limit: 5
  readonly property var actions: Otomo.quickActions
  // editing is the action in the form, which one past the last adds. With -1 there is no form.
  property int editing: -1

  // splice replaces count actions from an index on, and saves the list.
  function splice(index: int, count: int, added: var): void {
    const actions = Array.from(root.actions)
    actions.splice(index, count, ...added)
    Daemon.call(root, "actions.set", { actions: actions }, (_, error) => {
      Otomo.report(null, error)
      if (!error && root.editing >= 0) root.leaveForm()
    })
  }

  function swap(index: int): void { root.splice(index, 2, [root.actions[index + 1], root.actions[index]]) }

  function edit(index: int): void {
    root.editing = index
    name.text = root.actions[index]?.label ?? ""
    prompt.text = root.actions[index]?.prompt ?? ""
    name.forceActiveFocus()
  }

  function save(): void { root.splice(root.editing, 1, [{ label: name.text, prompt: prompt.text }]) }

  function leaveForm(): void {
    root.editing = -1
    add.forceActiveFocus()
  }

  implicitHeight: layout.implicitHeight

  Keys.onEscapePressed: event => {
    event.accepted = root.editing >= 0
    if (event.accepted) root.leaveForm()
  }

  ColumnLayout {
    id: layout

    width: root.width
    spacing: Look.space(8)

    Column {
      Layout.fillWidth: true

      Repeater {
        model: root.actions.length

        ListRow {
          id: row

          required property int index

          width: parent.width
          title: root.actions[row.index]?.label ?? ""
          detail: root.actions[row.index]?.prompt ?? ""
          current: root.editing === row.index
          onClicked: root.edit(row.index)

          IconButton {
            iconText: Icons.up
            tooltipText: "Move up"
            enabled: root.editing < 0 && row.index > 0
            onClicked: root.swap(row.index - 1)
          }

          IconButton {
            iconText: Icons.down
            tooltipText: "Move down"
            enabled: root.editing < 0 && row.index < root.actions.length - 1
            onClicked: root.swap(row.index)
          }

          IconButton {
            iconText: Icons.remove
            tooltipText: "Remove"
            hoverColor: Look.urgent
            enabled: root.editing < 0
            onClicked: root.splice(row.index, 1, [])
          }
        }
      }
    }

    Field {
      id: name

      Layout.fillWidth: true
      visible: root.editing >= 0
      placeholderText: "Name"
      onAccepted: prompt.forceActiveFocus()
    }

    Field {
      id: prompt

      Layout.fillWidth: true
      visible: root.editing >= 0
      placeholderText: "What to ask"
      onAccepted: root.save()
    }

    RowLayout {
      spacing: Look.space(6)

      Caption {
        Layout.fillWidth: true
        leftPadding: Look.inset
        text: `${root.actions.length} of ${root.limit} · Alt and its number asks one`
      }

      Action {
        visible: root.editing >= 0
        text: "Cancel"
        onClicked: root.leaveForm()
      }

      Action {
        id: add

        text: root.editing >= 0 ? "Save" : "Add"
        primary: true
        enabled: root.editing >= 0 || root.actions.length < root.limit
        onClicked: root.editing >= 0 ? root.save() : root.edit(root.actions.length)
      }
    }
  }
}
