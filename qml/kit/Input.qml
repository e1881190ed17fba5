import QtQuick
import QtQuick.Layouts

// A field with the button that sends it.
RowLayout {
  id: root

  property alias text: field.text
  property alias placeholder: field.placeholderText
  property alias button: action.text
  property bool secret: false
  property bool ready: field.text.trim() !== ""

  signal submitted()

  function takeFocus(): void { field.focus = true }

  x: Look.inset
  width: parent.width - 2 * Look.inset
  spacing: Look.space(6)

  Field {
    id: field

    Layout.fillWidth: true
    verticalPadding: Look.space(5)
    font.pixelSize: Look.small
    password: root.secret
    onAccepted: if (root.ready) root.submitted()
  }

  Action {
    id: action

    Layout.preferredHeight: field.height
    focusable: false
    primary: true
    enabled: root.ready
    onClicked: root.submitted()
  }
}
