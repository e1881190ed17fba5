pragma ComponentBehavior: Bound

import QtQuick
import "../core"
import "../kit"

// A rule that is not saved yet, and what it would do with the notifications that are kept.
Page {
  id: root

  readonly property var preview: (check.error ? null : check.result) ?? ({})
  // The form remembers the fields of the other actions, but they are no part of the rule.
  readonly property var rule: Object.assign({}, Place.rule, {
    template: Place.rule.action === "digest" ? Place.rule.template : "",
    hold_minutes: Place.rule.action === "hold" ? Place.rule.hold_minutes : 0
  })

  function save(): void {
    Otomo.act("digest.rule.save", root.rule, () => {
      Place.ruleWords = ""
      Otomo.back()
    })
  }

  Component.onCompleted: if (!Place.byHand) saver.focus = true

  foot: [
    Divider {},
    Words {
      text: Look.sentence(check.error) || (root.preview.words ?? "")
      color: check.error ? Look.dim : Look.text
      font.pixelSize: check.error ? Look.small : Look.body
    },
    Words {
      text: Place.byHand ? root.preview.summary ?? "" : ""
      color: Look.dim
    },
    Strip {
      Action {
        id: saver

        text: "Save rule"
        primary: true
        enabled: check.error === ""
        onClicked: root.save()
      }

      Action {
        visible: !Place.byHand
        text: "Edit by hand"
        onClicked: {
          Place.byHand = true
          form.nextItemInFocusChain(true).forceActiveFocus()
        }
      }
    }
  ]

  Query {
    id: check

    method: "digest.rule.preview"
    params: root.rule
    topics: ["digest"]
  }

  Loader {
    id: form

    width: parent.width
    active: Place.byHand
    sourceComponent: RuleForm {}
  }

  Heading {
    topPadding: Look.space(Place.byHand ? 14 : 2)
    visible: Place.byHand ? root.preview.matches > 0 : !!root.preview.summary
    text: "Preview"
  }

  Words {
    bottomPadding: Look.space(4)
    text: Place.byHand ? "" : root.preview.summary ?? ""
  }

  Repeater {
    model: root.preview.examples

    Cited { activeFocusOnTab: false }
  }

  Words {
    topPadding: Look.space(4)
    text: (root.preview.notes ?? []).join("\n")
    color: Look.urgent
  }

  Heading {
    visible: !!root.preview.overlaps
    text: "Overlaps"
  }

  Words { text: (root.preview.overlaps ?? []).join("\n") }
}
