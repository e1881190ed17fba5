import QtQuick

// One line of a form, whose value is typed.
Row {
  id: root

  property alias name: name.text
  property alias placeholder: field.placeholderText
  // initial fills the field once, so that tidying the value never moves the caret.
  property string initial

  signal edited(string text)

  width: parent.width

  Component.onCompleted: field.text = root.initial

  Words {
    id: name

    width: Look.space(100)
    anchors.verticalCenter: parent.verticalCenter
    color: Look.dim
  }

  Field {
    id: field

    width: root.width - name.width - Look.inset
    verticalPadding: Look.space(4)
    font.pixelSize: Look.small
    placeholderTextColor: Look.mix(0.5)
    onTextEdited: root.edited(field.text)
  }
}
