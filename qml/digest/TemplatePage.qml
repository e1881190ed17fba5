import QtQuick
import "../core"
import "../kit"

// One template, installed or up for review.
Page {
  id: root

  readonly property var template: Place.template
  readonly property bool draft: !root.template.origin

  function press(button: var): void {
    Otomo.act(button.method, button.params, () => {
      delete Place.edits[root.template.id]
      if (root.draft) Place.templateWords = ""
      Otomo.back()
    })
  }

  foot: [
    Divider {},
    Buttons {
      rows: root.template.actions ?? []
      onChosen: button => root.press(button)

      Action {
        text: "Edit by hand"
        onClicked: Otomo.enter("editor")
      }

      Action {
        visible: root.draft
        text: "Discard"
        onClicked: {
          delete Place.edits[root.template.id]
          Otomo.back()
        }
      }
    },
    Request {
      x: Look.inset
      width: parent.width - 2 * Look.inset
      visible: !root.draft
      method: "digest.template.draft"
      revise: root.template.id
      placeholder: "Describe a change"
      onDrafted: draft => {
        root.forceActiveFocus()
        Place.showDraft(draft)
      }
    }
  ]

  Hero {
    width: parent.width
    icon: Icons.template
    tint: root.draft ? Look.accent : Look.text
    title: root.template.name || root.template.id
    meta: root.draft ? "Draft · not installed" : root.template.origin
  }

  Words {
    topPadding: Look.gap
    text: root.template.description
    color: root.template.origin === "broken" ? Look.urgent : Look.text
  }

  Heading { text: "Used" }

  Words { text: root.template.applies }

  Heading {
    visible: !!root.template.sections
    text: "Sections"
  }

  Words { text: (root.template.sections ?? []).join(" · ") }

  Heading {
    visible: !!root.template.instructions
    text: "Told to the model"
  }

  // The file's lines are longer than the panel's, so each paragraph is wrapped anew.
  Words { text: root.template.instructions.replace(/(\S)\n(?=[^\s\d*#-])/g, "$1 ") }
}
