pragma ComponentBehavior: Bound

import QtQuick
import "../core"
import "../kit"
import "../voice"

// One digest. The models are counts, so that an entry keeps the keyboard focus when it is marked.
Page {
  id: root

  // What could not be read again may have been erased, and is not left on show.
  readonly property var digest: (read.error ? null : read.result) ?? ({})
  readonly property var sections: root.digest.sections ?? []

  problem: read.error

  Keys.onPressed: event => {
    event.accepted = event.key === Qt.Key_R && event.modifiers === Qt.NoModifier && Voice.enabled
    if (event.accepted && !event.isAutoRepeat) aloud.press()
  }

  foot: Caption {
    width: parent.width
    visible: root.sections.length > 0
    leftPadding: Look.inset
    text: "Enter more · D done · S snooze · O open · W why · + − rate" + (Voice.enabled ? " · R read" : "")
  }

  Query {
    id: read

    method: "digest.read"
    params: ({ id: Place.digest })
    topics: ["digest"]
  }

  Words {
    rightPadding: Look.inset + (aloud.visible ? aloud.width : 0)
    text: root.digest.title ?? ""
    font.pixelSize: Look.title
    font.bold: true

    ReadAloud {
      id: aloud

      anchors.right: parent.right
      anchors.rightMargin: Look.space(4)
      focusable: false
      what: ({ digest: Place.digest })
    }
  }

  Words {
    topPadding: Look.space(3)
    text: [root.digest.byline].concat(root.digest.notes ?? []).filter(Boolean).join("\n")
    color: Look.dim
    font.pixelSize: Look.caption
  }

  Repeater {
    model: root.sections.length

    Column {
      id: section

      required property int index
      readonly property var entries: root.sections[section.index]?.entries ?? []

      width: parent.width

      Heading {
        width: section.width
        text: root.sections[section.index]?.title ?? ""
        color: section.index === 0 ? Look.accent : Look.dim
        horizontalAlignment: Text.AlignLeft
      }

      Repeater {
        model: section.entries.length

        Entry {
          required property int index

          entry: section.entries[index] ?? ({})
          onMarked: read.refresh()
          Component.onCompleted: if (open || index + section.index === 0) row.focus = true
        }
      }
    }
  }

  Words {
    topPadding: Look.space(14)
    text: (root.digest.footer ?? []).join("\n")
    color: Look.dim
    font.pixelSize: Look.caption
  }

  Fold {
    id: unlisted

    visible: (root.digest.more ?? []).length > 0
    row.title: unlisted.open ? "Hide the rest" : "Show the rest"
    onToggled: unlisted.open = !unlisted.open

    Loader {
      width: parent.width
      active: unlisted.open
      sourceComponent: Rest {}
    }
  }

  Buttons {
    visible: root.sections.length > 0
    topPadding: Look.space(10)
    rows: [{ button: "Delete digest", method: "digest.remove", params: { id: Place.digest }, confirm: "Delete this digest, and what is remembered of it?" }]
    onChosen: row => Otomo.act(row.method, row.params, () => Otomo.back())
  }
}
