pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Shapes
import "../kit"

// Otomo's face: a rice cake under a spark, drawn on a square of 100 and scaled.
// Between blinks it draws a frame only for sound, or while it thinks.
Item {
  id: root

  // resting, listening, thinking, speaking, asking or troubled.
  property string mood: "resting"
  // The microphone's level, and how open, round and wide the lips are, from 0 to 1.
  property list<real> levels: [0, 0, 0, 0]
  property bool still: false

  readonly property real heard: root.still ? 0 : root.levels[0]
  readonly property real open: root.mood !== "speaking" || root.still ? 0 : root.levels[1]
  readonly property real round: root.open > 0 ? root.levels[2] : 0
  readonly property real wide: root.open > 0 ? root.levels[3] : 0
  readonly property var pose: Object.assign({ eyes: 13, gazeX: 0, gazeY: 0, tilt: 0, smile: 5, lips: 7, brows: 0 }, ({
    resting: { eyes: 2.6, gazeY: 3, smile: 3, lips: 4.5 },
    listening: { eyes: 15, tilt: -5 },
    thinking: { eyes: 11, gazeX: 5, gazeY: -5, tilt: 4, smile: 0, lips: 3.5 },
    asking: { eyes: 15, gazeY: -1, tilt: 7, smile: 0, lips: 3, brows: 6 },
    troubled: { eyes: 10, gazeY: 2, smile: -4, lips: 6, brows: 18 }
  })[root.mood])
  // Eyes are dark in every theme, so in a light one the face is pale inside an outline.
  readonly property color paper: Qt.alpha(Look.background, 1)
  readonly property bool pale: root.paper.hslLightness > 0.5
  readonly property color ink: root.pale ? Qt.darker(Look.text, 1.4) : root.paper
  property color skin: root.mood === "troubled" ? Look.urgent : Look.accent

  component Ease: NumberAnimation {
    duration: root.still ? 0 : 220
    easing.type: Easing.OutCubic
  }

  implicitWidth: Look.space(72)
  implicitHeight: root.width

  Behavior on skin { ColorAnimation { duration: root.still ? 0 : 220 } }

  Timer {
    interval: 2500
    repeat: true
    running: root.visible && !root.still && root.mood !== "resting"
    onTriggered: {
      interval = 2500 + 3500 * Math.random()
      blink.restart()
    }
  }

  SequentialAnimation {
    id: blink

    NumberAnimation { target: features; property: "lids"; to: 0.15; duration: 60 }
    NumberAnimation { target: features; property: "lids"; to: 1; duration: 110 }
  }

  Item {
    anchors.centerIn: parent
    width: 100
    height: 100
    scale: root.width / 100
    rotation: root.pose.tilt

    Behavior on rotation { Ease {} }

    Shape {
      id: spark

      x: 50
      y: 12
      transformOrigin: Item.TopLeft
      scale: root.mood === "resting" ? 0.7 : 1
      preferredRendererType: Shape.CurveRenderer

      Behavior on scale { Ease {} }

      NumberAnimation on rotation {
        from: 0
        to: 90
        duration: 800
        easing.type: Easing.InOutSine
        loops: Animation.Infinite
        alwaysRunToEnd: true
        running: root.visible && root.mood === "thinking" && !root.still
      }

      ShapePath {
        fillColor: root.skin
        strokeWidth: -1

        PathSvg { path: "M0 -10 Q1.6 -1.6 10 0 Q1.6 1.6 0 10 Q-1.6 1.6 -10 0 Q-1.6 -1.6 0 -10Z" }
      }
    }

    // The ears rise with what the microphone hears.
    Repeater {
      model: [-1, 1]

      Rectangle {
        required property int modelData

        x: 50 + modelData * 45 - width / 2
        y: 62 - height / 2
        width: 5
        height: root.mood === "listening" ? 14 + 22 * root.heard : 5
        radius: width / 2
        color: root.skin
        opacity: root.mood === "listening" ? 0.6 : 0

        Behavior on opacity { Ease {} }
      }
    }

    Shape {
      preferredRendererType: Shape.CurveRenderer

      ShapePath {
        fillColor: root.pale ? Qt.tint(root.paper, Qt.alpha(root.skin, 0.2)) : root.skin
        strokeColor: root.skin
        strokeWidth: 2.6
        joinStyle: ShapePath.RoundJoin

        PathSvg { path: "M50 27 C73 27 88 43 88 65 C88 85 73 92 50 92 C27 92 12 85 12 65 C12 43 27 27 50 27Z" }
      }
    }

    Item {
      id: features

      property real lids: 1
      property real eyes: root.pose.eyes

      x: 50 + root.pose.gazeX
      y: 58 + root.pose.gazeY

      Behavior on x { Ease {} }
      Behavior on y { Ease {} }
      Behavior on eyes { Ease {} }

      Repeater {
        model: [-1, 1]

        Item {
          id: side

          required property int modelData

          x: side.modelData * 16

          Rectangle {
            anchors.centerIn: parent
            width: 8.5
            height: Math.max(2.6, features.eyes * features.lids)
            radius: Math.min(width, height) / 2
            color: root.ink
          }

          Rectangle {
            x: -width / 2
            y: -features.eyes / 2 - 7
            width: 11
            height: 2.6
            radius: 1.3
            rotation: side.modelData * root.pose.brows
            antialiasing: true
            color: root.ink
            opacity: root.pose.brows > 0 ? 1 : 0

            Behavior on opacity { Ease {} }
          }

          Rectangle {
            x: side.modelData * 8 - width / 2
            y: 10
            width: 11
            height: 6
            radius: 3
            color: Qt.alpha(root.pale ? root.skin : root.ink, 0.22)
          }
        }
      }

      Shape {
        id: mouth

        property real smile: root.pose.smile
        property real lips: root.pose.lips
        property real gape: root.mood === "asking" ? 0.35 : root.mood === "speaking" && root.still ? 0.5 : root.open
        readonly property real pucker: root.mood === "asking" ? 1 : root.round
        readonly property real half: mouth.lips * (1 - 0.3 * mouth.pucker) + 6 * root.wide
        readonly property real bend: mouth.half * Math.min(1, 0.45 + 1.6 * mouth.gape)
        readonly property real upper: mouth.smile * (1 - Math.min(1, 2.5 * mouth.gape)) - 7 * mouth.gape * mouth.pucker
        readonly property real lower: mouth.smile + 10 * mouth.gape

        y: 14 - Math.min(0, mouth.smile)
        preferredRendererType: Shape.CurveRenderer

        Behavior on smile { Ease {} }
        Behavior on lips { Ease {} }
        Behavior on gape { Ease { duration: root.still ? 0 : 50 } }

        ShapePath {
          startX: -mouth.half
          fillColor: root.ink
          strokeColor: root.ink
          strokeWidth: 2.6
          joinStyle: ShapePath.RoundJoin
          capStyle: ShapePath.RoundCap

          PathCubic { x: mouth.half; y: 0; control1X: -mouth.bend; control1Y: mouth.upper; control2X: mouth.bend; control2Y: mouth.upper }
          PathCubic { x: -mouth.half; y: 0; control1X: mouth.bend; control1Y: mouth.lower + 0.2; control2X: -mouth.bend; control2Y: mouth.lower + 0.2 }
        }
      }
    }
  }
}
