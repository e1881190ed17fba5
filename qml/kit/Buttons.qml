pragma ComponentBehavior: Bound

import QtQuick

// The daemon's buttons, and then any children. One that has a question asks it first,
// and one that has no method is the current choice.
Column {
  id: root

  default property alias more: own.data
  property var rows: []
  property var asking: null

  signal chosen(var row)

  function press(row: var): void {
    if (!row.method) return
    root.asking = row.confirm ? row : null
    if (root.asking) cancel.forceActiveFocus()
    else root.chosen(row)
  }

  function settle(agreed: bool): void {
    const row = root.asking
    root.asking = null
    own.nextItemInFocusChain(true).forceActiveFocus()
    if (agreed) root.chosen(row)
  }

  width: parent.width
  spacing: Look.space(6)

  onVisibleChanged: root.asking = null

  Keys.onEscapePressed: event => {
    event.accepted = root.asking !== null
    if (event.accepted) root.settle(false)
  }

  children: [
    Strip {
      id: own

      Repeater {
        model: root.rows.length

        Action {
          required property int index
          readonly property var row: root.rows[index] ?? ({})

          text: row.button ?? ""
          primary: !row.method
          onClicked: root.press(row)
        }
      }
    },
    Words {
      text: root.asking?.confirm ?? ""
      color: Look.urgent
    },
    Strip {
      visible: root.asking !== null

      Action {
        id: cancel

        text: "No"
        onClicked: root.settle(false)
      }

      Action {
        text: "Yes, " + (root.asking?.button ?? "").toLowerCase()
        alarming: true
        onClicked: root.settle(true)
      }
    }
  ]
}
