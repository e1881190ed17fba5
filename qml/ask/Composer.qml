pragma ComponentBehavior: Bound

import QtQuick
import qs.Ui as Ui
import "../core"
import "../kit"
import "../voice"

// Where a question is typed. It grows to six lines, and then scrolls.
FocusScope {
  id: root

  property string placeholder
  // ready says that there is something to ask.
  property bool ready: false
  // intercept gets each key first, and reports whether it took it.
  required property var intercept

  signal submitted()
  signal stepped(int by)

  function type(text: string): void {
    input.forceActiveFocus()
    input.insert(input.cursorPosition, text)
  }

  // Text goes in at once, and comes out again if the clipboard turns out to hold files or a picture.
  function paste(): void {
    const before = input.text
    input.paste()
    const after = input.text
    Otomo.act("attachment.paste", {}, outcome => {
      if (outcome.attached && Otomo.draft === after) Otomo.draft = before
    })
  }

  function press(event: KeyEvent): bool {
    const line = input.cursorRectangle
    if (event.key === Qt.Key_Return || event.key === Qt.Key_Enter) {
      if (event.modifiers & Qt.ShiftModifier) root.type("\n")
      else if (!event.isAutoRepeat) root.submitted()
    } else if (event.key === Qt.Key_Down && line.y + 1.5 * line.height > input.height) {
      root.stepped(1)
    } else if (event.key === Qt.Key_Up && line.y < line.height / 2) {
      root.stepped(-1)
    } else if (event.matches(StandardKey.Paste)) {
      root.paste()
    } else if (event.key === Qt.Key_Tab || event.key === Qt.Key_Backtab) {
      if (event.modifiers & Qt.ControlModifier) return false
      input.nextItemInFocusChain(event.key === Qt.Key_Tab).forceActiveFocus(Qt.TabFocusReason)
    } else {
      return !(event.matches(StandardKey.Copy) && input.selectedText) && root.intercept(event)
    }
    return true
  }

  function showDraft(): void {
    if (input.text === Otomo.draft) return
    input.text = Otomo.draft
    input.cursorPosition = input.length
  }

  implicitHeight: Math.min(input.implicitHeight, 6 * input.cursorRectangle.height) + 2 * Look.inset

  Component.onCompleted: root.showDraft()

  Connections {
    function onDraftChanged(): void { root.showDraft() }

    target: Otomo
  }

  Ui.BorderSurface {
    anchors.fill: parent
    radius: Look.radius
    color: Look.fill
    borderSpec: Look.controlBorder(input.activeFocus ? "normal" : "hover-cursor")

    MouseArea {
      anchors.fill: parent
      cursorShape: Qt.IBeamCursor
      onPressed: input.forceActiveFocus()
    }
  }

  Flickable {
    id: view

    anchors.fill: parent
    anchors.margins: Look.inset
    anchors.rightMargin: buttons.width + Look.gap
    contentHeight: input.implicitHeight
    clip: true
    boundsBehavior: Flickable.StopAtBounds

    Selectable {
      id: input

      width: view.width
      focus: true
      readOnly: false
      activeFocusOnTab: true
      font.pixelSize: Look.subtitle
      onTextChanged: Otomo.draft = input.text
      onCursorRectangleChanged: {
        const line = input.cursorRectangle
        view.contentY = Math.max(0, Math.min(Math.max(view.contentY, line.y + line.height - view.height), line.y, input.height - view.height))
      }

      Keys.onPressed: event => event.accepted = root.press(event)

      Label {
        width: parent.width
        visible: input.length === 0 && input.preeditText === ""
        text: root.placeholder
        color: Look.dim
        font: input.font
      }
    }
  }

  // These are made while the panel fades in, not before.
  Loader {
    id: buttons

    anchors.right: parent.right
    anchors.bottom: parent.bottom
    anchors.margins: Look.space(8)
    active: Otomo.drawn

    sourceComponent: Row {
      spacing: Look.space(2)

      IconButton {
        focusable: false
        iconText: Icons.clip
        tooltipText: "Clip from the screen  Ctrl+S"
        onClicked: Otomo.clip()
      }

      Dictate { target: input }

      IconButton {
        focusable: false
        iconText: Otomo.working ? Icons.stop : Icons.up
        tooltipText: Otomo.working ? "Stop  Ctrl+C" : "Ask  Enter"
        foreground: Otomo.working || root.ready ? Look.accent : Look.mix(0.35)
        onClicked: Otomo.working ? Otomo.act("chat.stop", {}, null) : root.submitted()
      }
    }
  }
}
