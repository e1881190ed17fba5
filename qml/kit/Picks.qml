pragma ComponentBehavior: Bound

import QtQuick

// One line of a form, whose values are picked among the daemon's own words.
Row {
  id: root

  property alias name: name.text
  property var options: []
  property var values: []

  // values is what was picked before, with this one added or taken out.
  signal picked(string value, var values)

  width: parent.width

  Words {
    id: name

    width: Look.space(100)
    topPadding: Look.space(4)
    color: Look.dim
  }

  Strip {
    width: root.width - name.width
    leftPadding: 0
    spacing: Look.space(4)

    Repeater {
      model: root.options

      Action {
        required property string modelData

        text: modelData
        primary: root.values.includes(modelData)
        foreground: primary ? Look.accent : Look.dim
        verticalPadding: Look.space(3)
        horizontalPadding: Look.space(7)
        onClicked: root.picked(modelData, primary ? root.values.filter(value => value !== modelData) : root.values.concat([modelData]))
      }
    }
  }
}
