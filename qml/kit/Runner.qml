pragma ComponentBehavior: Bound

import QtQuick

// A light that runs round the edge. It is four gradients, which any renderer draws cheaply.
Item {
  id: root

  property bool running: false
  property real thickness: 2
  property real lap: 0
  readonly property real perimeter: 2 * (root.width + root.height)
  readonly property real tail: Look.space(260)

  opacity: root.running ? 1 : 0
  visible: root.opacity > 0

  Behavior on opacity { NumberAnimation { duration: 200 } }

  NumberAnimation on lap {
    from: 0
    to: 1
    duration: 3200
    loops: Animation.Infinite
    running: root.visible
  }

  // The border steps back, since in most themes it has the light's own colour.
  Rectangle {
    anchors.fill: parent
    radius: Look.radius
    color: "transparent"
    border.width: root.thickness
    border.color: Qt.alpha(Look.background, 0.72)
  }

  Repeater {
    model: root.visible ? 4 : 0

    Item {
      id: edge

      required property int index
      readonly property real start: [0, root.width, root.width + root.height, 2 * root.width + root.height][edge.index]

      x: edge.index === 1 || edge.index === 2 ? root.width : 0
      y: edge.index >= 2 ? root.height : 0
      rotation: 90 * edge.index
      transformOrigin: Item.TopLeft

      Item {
        x: Look.radius
        width: (edge.index % 2 ? root.height : root.width) - 2 * Look.radius
        height: root.thickness
        clip: true

        Rectangle {
          x: (root.lap * root.perimeter - edge.start + root.perimeter) % root.perimeter - root.tail - Look.radius
          width: root.tail
          height: root.thickness

          gradient: Gradient {
            orientation: Gradient.Horizontal

            GradientStop { position: 0; color: Qt.alpha(Look.accent, 0) }
            GradientStop { position: 0.8; color: Look.accent }
            GradientStop { position: 1; color: Qt.alpha(Look.accent, 0) }
          }
        }
      }
    }
  }
}
