import QtQuick
import QtQuick.Templates as T

// A slim scroll bar in the margin beside its view.
T.ScrollBar {
  id: root

  required property Flickable view

  parent: root.view.parent
  x: root.view.x + root.view.width + Look.space(1)
  y: root.view.y
  width: Look.space(9)
  height: root.view.height
  horizontalPadding: Look.space(3)
  minimumSize: 0.06
  visible: root.view.visible && root.view.contentHeight > root.view.height + 1

  contentItem: Rectangle {
    radius: Look.radius
    color: Look.mix(root.pressed || root.hovered ? 0.6 : 0.25)
  }
}
