import QtQuick
import QtQuick.Layouts
import qs.Ui as Ui

// One row of a list: a glyph, a title over a detail, a note, and any children at
// its right edge. The cursor follows the keyboard focus unless hasCursor is bound.
Ui.CursorSurface {
  id: root

  default property alias trailing: layout.data
  property string icon
  property color iconColor: Look.dim
  property string title
  property string detail
  property color detailColor: Look.dim
  property string note
  property int titleLines: 1
  property int detailLines: 1

  signal clicked()
  signal pointed()

  implicitHeight: Math.max(Look.space(30), layout.implicitHeight + Look.space(12))
  foreground: Look.text
  hasCursor: root.activeFocus
  activeFocusOnTab: true

  onPointed: if (root.activeFocusOnTab && !(root.Window.activeFocusItem instanceof TextInput)) root.forceActiveFocus(Qt.MouseFocusReason)

  Keys.onReturnPressed: event => { if (!event.isAutoRepeat) root.clicked() }
  Keys.onEnterPressed: event => { if (!event.isAutoRepeat) root.clicked() }
  Keys.onSpacePressed: event => { if (!event.isAutoRepeat) root.clicked() }

  children: [
    MouseArea {
      id: pointer

      anchors.fill: parent
      hoverEnabled: true
      cursorShape: Qt.PointingHandCursor
      onPositionChanged: mouse => { if (Look.moved(pointer, mouse)) root.pointed() }
      onClicked: root.clicked()
    },
    RowLayout {
      id: layout

      x: Look.inset
      width: root.width - 2 * Look.inset
      anchors.verticalCenter: parent.verticalCenter
      spacing: Look.space(8)

      Label {
        Layout.preferredWidth: Look.space(16)
        visible: root.icon !== ""
        text: root.icon
        color: root.iconColor
        font.pixelSize: Look.subtitle
      }

      Column {
        Layout.fillWidth: true
        spacing: Look.space(1)

        Label {
          width: parent.width
          text: root.title
          horizontalAlignment: Text.AlignLeft
          wrapMode: root.titleLines > 1 ? Text.Wrap : Text.NoWrap
          maximumLineCount: root.titleLines
        }

        Caption {
          width: parent.width
          visible: root.detail !== ""
          text: root.detail
          color: root.detailColor
          horizontalAlignment: Text.AlignLeft
          wrapMode: root.detailLines > 1 ? Text.Wrap : Text.NoWrap
          maximumLineCount: root.detailLines
        }
      }

      Caption {
        Layout.maximumWidth: root.width * 0.6
        visible: root.note !== ""
        text: root.note
      }
    }
  ]
}
