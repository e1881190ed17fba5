pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts

// A search field over a list. The field keeps the focus, and the arrows move the cursor.
FocusScope {
  id: root

  // describe turns an item into { title, detail, note, current }.
  required property var describe
  property var items: []
  property alias query: field.text
  property alias placeholder: field.placeholderText
  property string emptyIcon
  property string emptyText
  property string problem
  // With a removeHint, each row has a button that removes it at the second press.
  property string removeHint
  property int titleLines: 1
  property int cursor: 0
  property int doomed: -1

  signal chosen(var item)
  signal removed(var item)

  function move(by: int): void {
    root.cursor = Math.max(0, Math.min(root.cursor + by, root.items.length - 1))
    list.positionViewAtIndex(root.cursor, ListView.Contain)
  }

  function remove(index: int): void {
    if (root.doomed === index) root.removed(root.items[index])
    root.doomed = root.doomed === index ? -1 : index
  }

  implicitHeight: layout.implicitHeight

  onQueryChanged: root.cursor = 0
  onCursorChanged: root.doomed = -1
  onItemsChanged: {
    root.doomed = -1
    Qt.callLater(root.move, 0)
  }

  ColumnLayout {
    id: layout

    anchors.fill: parent
    spacing: Look.space(8)

    Field {
      id: field

      Layout.fillWidth: true
      focus: true
      onAccepted: if (root.items.length > 0) root.chosen(root.items[root.cursor])

      Keys.onPressed: event => {
        const by = ({ [Qt.Key_Up]: -1, [Qt.Key_Down]: 1, [Qt.Key_PageUp]: -8, [Qt.Key_PageDown]: 8 })[event.key]
        const removes = event.key === Qt.Key_Delete && event.modifiers === Qt.ShiftModifier && root.removeHint !== ""
        if (by) root.move(by)
        else if (removes && !event.isAutoRepeat && root.items.length > 0) root.remove(root.cursor)
        event.accepted = !!by || removes
      }
    }

    Notice {
      Layout.fillWidth: true
      visible: root.problem !== ""
      text: root.problem
    }

    Empty {
      Layout.fillWidth: true
      visible: root.items.length === 0
      icon: root.query ? Icons.search : root.emptyIcon
      text: root.query ? "Nothing matches." : root.emptyText
    }

    Item {
      Layout.fillWidth: true
      Layout.fillHeight: true
      implicitHeight: Math.min(list.contentHeight, Look.space(420))
      visible: root.items.length > 0

      List {
        id: list

        anchors.fill: parent
        model: root.items

        delegate: ListRow {
          id: row

          required property var modelData
          required property int index
          readonly property var words: root.describe(row.modelData)

          width: list.width
          activeFocusOnTab: false
          hasCursor: root.cursor === row.index
          current: row.words.current ?? false
          title: row.words.title
          titleLines: root.titleLines
          detail: row.words.detail ?? ""
          note: root.doomed === row.index ? root.removeHint : row.words.note ?? ""
          onPointed: root.cursor = row.index
          onClicked: root.chosen(row.modelData)

          IconButton {
            visible: root.removeHint !== ""
            opacity: row.hasCursor ? 1 : 0
            focusable: false
            iconText: Icons.remove
            tooltipText: "Shift+Delete"
            foreground: root.doomed === row.index ? Look.urgent : Look.dim
            hoverColor: Look.urgent
            onClicked: root.remove(row.index)
          }
        }
      }
    }
  }
}
