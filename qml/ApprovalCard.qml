pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import "core"
import "kit"

// One request for approval. No key that is part of typing can accept it: no
// button has the focus at first, and the yeses wake only after a quiet moment.
FocusScope {
  id: root

  // The last card stays drawn while this page is being replaced.
  property var card: Otomo.card
  property bool armed: false
  property int secondsLeft: 0
  readonly property var yeses: ({ once: "Allow once", turn: "This turn", conversation: "This chat", always: "Always" })
  readonly property var effects: ({
    consequential: "make a change",
    input: "click or type",
    runs_anything: "run a command",
    sends: "send something"
  })
  // Whatever is too long for its own place is also written out in the part that scrolls.
  readonly property var overflow: [root.card.summary, root.card.reason, root.card.target, root.card.covers].filter(text => text?.length > 120)
  readonly property var detail: root.card.detail ? root.card.detail.replace(/\n$/, "").split("\n") : []

  function disarm(): void {
    root.armed = false
    neutral.forceActiveFocus()
    quiet.restart()
  }

  function answer(choice: string): void {
    if (root.armed || choice === "decline") Otomo.answer(root.card.id, choice)
  }

  function tick(): void {
    root.secondsLeft = Math.max(0, Math.round((Date.parse(root.card.expires) - Date.now()) / 1000))
  }

  implicitHeight: layout.implicitHeight

  onCardChanged: root.disarm()

  Keys.onPressed: event => {
    if (!root.armed) quiet.restart()
    if (event.key === Qt.Key_Escape) {
      root.answer("decline")
    } else if (event.key === Qt.Key_Y && event.modifiers === Qt.AltModifier) {
      if (!event.isAutoRepeat) root.answer("once")
    } else if (event.key === Qt.Key_Right || event.key === Qt.Key_Left) {
      root.Window.activeFocusItem.nextItemInFocusChain(event.key === Qt.Key_Right).forceActiveFocus(Qt.TabFocusReason)
    } else if (!Look.scroll(lines, event, true)) {
      if (event.text === "" || event.key === Qt.Key_Tab || event.key === Qt.Key_Backtab) return
      root.disarm()
    }
    event.accepted = true
  }

  Connections {
    function onCardChanged(): void { root.card = Otomo.card ?? root.card }

    target: Otomo
  }

  Component.onCompleted: root.card = Otomo.card

  Item {
    id: neutral

    focus: true
  }

  Timer {
    id: quiet

    interval: 700
    running: true
    onTriggered: root.armed = true
  }

  Timer {
    interval: 1000
    running: true
    repeat: true
    triggeredOnStart: true
    onTriggered: root.tick()
  }

  ColumnLayout {
    id: layout

    anchors.fill: parent
    spacing: Look.gap

    Hero {
      Layout.fillWidth: true
      icon: Icons.approval
      tint: Look.urgent
      title: root.card.summary
      meta: root.card.caller === "you" ? "You picked this" : `${root.card.caller} wants to ${root.effects[root.card.effect] ?? "do this"}`
    }

    Divider { Layout.fillWidth: true }

    Fact { name: "Why"; text: Look.sentence(root.card.reason) }

    Fact { name: "Target"; text: root.card.summary.includes(root.card.target) ? "" : root.card.target ?? "" }

    Rectangle {
      Layout.fillWidth: true
      Layout.fillHeight: true
      implicitHeight: lines.contentHeight + 2 * Look.inset
      visible: lines.count > 0
      color: Look.fill
      radius: Look.radius

      List {
        id: lines

        anchors.fill: parent
        anchors.margins: Look.inset
        model: root.detail.concat(...root.overflow.map(text => ["", text])).slice(root.detail.length > 0 ? 0 : 1)

        delegate: Label {
          id: line

          required property string modelData
          required property int index
          // A diff's first two lines name its files.
          readonly property bool edited: !!root.card.is_diff && line.index >= 2 && line.index < root.detail.length && /^[+-]/.test(line.modelData)

          width: lines.width
          text: line.modelData
          color: line.edited ? (line.modelData[0] === "+" ? Look.accent : Look.urgent) : root.card.is_diff ? Look.dim : Look.text
          font.pixelSize: Look.small
          font.features: Look.noLigatures
          horizontalAlignment: Text.AlignLeft
          elide: Text.ElideNone
          wrapMode: Text.Wrap

          Rectangle {
            anchors.fill: parent
            z: -1
            color: Qt.alpha(line.color, 0.1)
            visible: line.edited
          }
        }
      }
    }

    Caption {
      Layout.alignment: Qt.AlignRight
      visible: lines.count > 0 && lines.contentHeight > lines.height + 1
      text: lines.atYEnd ? "That is all of it" : "Scroll for the rest"
    }

    Fact { name: "Grant"; text: root.card.covers ? `A lasting yes lets it ${root.card.covers}` : "" }

    RowLayout {
      spacing: Look.space(6)

      Action {
        text: "Deny"
        onClicked: root.answer("decline")
      }

      Item { Layout.fillWidth: true }

      Repeater {
        model: root.card.choices

        Action {
          required property string modelData

          text: root.yeses[modelData] ?? modelData
          primary: modelData === "once"
          enabled: root.armed
          onClicked: root.answer(modelData)
        }
      }
    }

    RowLayout {
      Caption {
        Layout.fillWidth: true
        text: "Esc denies · Alt+Y allows once"
      }

      Caption {
        text: (Otomo.cards.length > 1 ? `${Otomo.cards.length - 1} more · ` : "") + `denied in ${root.secondsLeft} s`
      }
    }
  }
}
