pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import "../kit"

// A setting that opens into its choices. Any children show under it while it is closed.
Column {
  id: root

  default property alias more: more.data
  readonly property alias head: summary
  property string value
  // Each option is { value, title, detail, note }.
  property var options: []
  property bool open: false
  readonly property var chosen: root.options.find(option => option.value === root.value) ?? null

  signal picked(string value)

  function close(): void {
    summary.forceActiveFocus()
    root.open = false
  }

  Keys.onEscapePressed: event => {
    event.accepted = root.open
    if (root.open) root.close()
  }

  children: [
    ListRow {
      id: summary

      width: root.width
      detailLines: 4
      onClicked: root.open = !root.open

      Label {
        Layout.maximumWidth: root.width * 0.6
        text: root.chosen?.title ?? root.value
        color: Look.accent
        font.pixelSize: Look.small
      }

      Label {
        text: Icons.expand
        rotation: root.open ? 180 : 0
        color: Look.dim
      }
    },
    Column {
      width: root.width
      bottomPadding: root.open ? Look.space(6) : 0

      Repeater {
        model: root.open ? root.options.length : 0

        ListRow {
          id: choice

          required property int index
          readonly property var option: root.options[choice.index] ?? ({})

          width: root.width
          icon: choice.option.value === root.value ? Icons.check : " "
          iconColor: Look.accent
          color: choice.hasCursor ? choice.fill : Look.fill
          title: choice.option.title ?? ""
          detail: choice.option.detail ?? ""
          detailLines: 3
          note: choice.option.note ?? ""
          onClicked: {
            root.picked(choice.option.value)
            root.close()
          }
        }
      }
    },
    Column {
      id: more

      width: root.width
      visible: !root.open
    }
  ]
}
