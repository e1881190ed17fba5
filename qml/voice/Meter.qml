pragma ComponentBehavior: Bound

import QtQuick
import "../kit"

// The microphone's level, as a row of lamps.
Row {
  id: root

  property int lamps: 12
  readonly property int lit: Math.ceil(Voice.levels[0] * root.lamps)

  spacing: Look.space(2)

  Repeater {
    model: root.lamps

    Rectangle {
      required property int index

      width: Look.space(3)
      height: Look.space(8)
      radius: Math.min(Look.radius, width / 2)
      color: index < root.lit ? Look.accent : Look.mix(0.18)
    }
  }
}
