import QtQuick

// The state of a row that is on or off. The row takes the click.
Rectangle {
  id: root

  property bool checked: false
  property color tint: Look.accent

  implicitWidth: Look.space(32)
  implicitHeight: Look.space(18)
  radius: Look.radius > 0 ? height / 2 : 0
  color: root.checked ? Qt.alpha(root.tint, 0.2) : Look.fill
  border.color: root.checked ? root.tint : Look.mix(0.4)

  Rectangle {
    x: root.checked ? root.width - width - y : y
    y: Look.space(3)
    width: height
    height: root.height - 2 * y
    radius: root.radius
    color: root.checked ? root.tint : Look.dim

    Behavior on x { NumberAnimation { duration: 120; easing.type: Easing.OutCubic } }
  }
}
