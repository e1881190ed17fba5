import QtQuick
import QtQuick.Templates as T
import "../kit"

// A table whose cells wrap between words. One that is still too wide scrolls sideways.
Flickable {
  id: root

  required property string html
  readonly property string hoveredLink: cells.hoveredLink

  implicitHeight: cells.implicitHeight + (root.interactive ? bar.height : 0)
  contentWidth: Math.max(root.width, cells.contentWidth)
  flickableDirection: Flickable.HorizontalFlick
  boundsBehavior: Flickable.StopAtBounds
  interactive: root.contentWidth > root.width + 1
  clip: true

  T.ScrollBar.horizontal: T.ScrollBar {
    id: bar

    height: Look.space(11)
    verticalPadding: Look.space(4)
    horizontalPadding: Look.inset
    visible: root.interactive

    contentItem: Rectangle { color: Look.mix(bar.pressed || bar.hovered ? 0.6 : 0.25) }
  }

  Prose {
    id: cells

    width: root.width
    leftPadding: 0
    rightPadding: 0
    html: root.html
    wrapMode: TextEdit.WordWrap
    font.pixelSize: Look.small
  }
}
