import QtQuick

// A row, and under it the children, which show while it is open.
Column {
  id: root

  default property alias content: body.data
  readonly property alias row: head
  property bool open: false

  signal toggled()

  width: parent.width

  Keys.onEscapePressed: event => {
    event.accepted = root.open
    if (!root.open) return
    head.forceActiveFocus()
    root.toggled()
  }

  children: [
    ListRow {
      id: head

      width: root.width
      current: root.open
      titleLines: 2
      detailLines: 3
      onClicked: root.toggled()
    },
    Column {
      id: body

      width: root.width
      visible: root.open
      topPadding: Look.space(8)
      bottomPadding: Look.space(10)
      spacing: Look.space(6)
    }
  ]
}
