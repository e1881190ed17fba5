import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import "../core"
import "../kit"
import "../voice"

// A template's file. The daemon checks it, and it is reviewed before it is installed.
FocusScope {
  id: root

  function review(): void {
    Otomo.act("digest.template.check", { text: input.text }, template => {
      delete Place.edits[Place.template.id]
      Place.edits[template.id] = input.text
      Place.template = template
      Otomo.back()
    })
  }

  implicitHeight: layout.implicitHeight

  ColumnLayout {
    id: layout

    anchors.fill: parent
    spacing: Look.space(8)

    Rectangle {
      Layout.fillWidth: true
      Layout.fillHeight: true
      implicitHeight: Look.space(400)
      color: Look.fill
      radius: Look.radius

      Flickable {
        id: flick

        anchors.fill: parent
        anchors.margins: Look.inset
        contentHeight: input.height
        clip: true
        boundsBehavior: Flickable.StopAtBounds

        T.ScrollBar.vertical: ScrollMark { view: flick }

        Selectable {
          id: input

          width: flick.width
          height: Math.max(input.implicitHeight, flick.height)
          focus: true
          readOnly: false
          font.pixelSize: Look.small
          font.features: Look.noLigatures
          horizontalAlignment: TextEdit.AlignLeft
          onTextChanged: if (input.text !== "") Place.edits[Place.template.id] = input.text
          onCursorRectangleChanged: {
            const line = input.cursorRectangle
            flick.contentY = Math.min(Math.max(flick.contentY, line.y + line.height - flick.height), line.y)
          }
          Component.onCompleted: input.text = Place.edits[Place.template.id] ?? Place.template.text

          Keys.onReturnPressed: event => {
            event.accepted = !!(event.modifiers & Qt.ControlModifier)
            if (event.accepted) root.review()
          }
        }
      }
    }

    RowLayout {
      spacing: Look.space(6)

      Caption {
        Layout.fillWidth: true
        text: "Ctrl+Enter reviews it"
      }

      Dictate { target: input }

      Action {
        text: "Start over"
        onClicked: input.text = Place.template.text
      }

      Action {
        text: "Review"
        primary: true
        onClicked: root.review()
      }
    }
  }
}
