import QtQuick
import QtQuick.Layouts

// A column that scrolls, between a head and a foot that stay.
FocusScope {
  id: root

  default property alias content: scroller.content
  property alias head: head.data
  property alias foot: foot.data
  property alias spacing: scroller.spacing
  readonly property alias scroller: scroller
  property string problem

  implicitHeight: layout.implicitHeight

  children: ColumnLayout {
    id: layout

    anchors.fill: parent
    spacing: Look.space(8)

    Keys.forwardTo: [scroller]

    Column {
      id: head

      Layout.fillWidth: true
      visible: head.children.length > 0
      spacing: Look.space(8)
    }

    Notice {
      Layout.fillWidth: true
      visible: root.problem !== ""
      text: root.problem
    }

    Scroller {
      id: scroller

      Layout.fillWidth: true
      Layout.fillHeight: true
      focus: true
    }

    Column {
      id: foot

      Layout.fillWidth: true
      visible: foot.children.length > 0
      spacing: Look.space(8)
    }
  }
}
