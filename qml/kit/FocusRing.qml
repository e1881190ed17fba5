import QtQuick

// Marks the control that has the keyboard. The kit's own mark is fainter than a
// resting border, too faint to steer by.
Rectangle {
  anchors.fill: parent
  radius: Look.radius
  color: "transparent"
  visible: parent.activeFocus
}
