pragma ComponentBehavior: Bound

import QtQuick
import "../core"
import "../kit"

// The templates that shape digests, and the way to a new one.
Page {
  id: root

  problem: templates.error

  head: Request {
    id: request

    method: "digest.template.draft"
    placeholder: "Describe a new kind of digest"
    text: Place.templateWords
    onTextChanged: Place.templateWords = request.text
    onDrafted: draft => Place.showDraft(draft)
    Component.onCompleted: request.takeFocus()
  }

  Query {
    id: templates

    method: "digest.template.list"
    topics: ["digest"]
  }

  Repeater {
    model: templates.result

    ListRow {
      required property var modelData

      width: parent.width
      opacity: modelData.origin === "hidden" ? 0.6 : 1
      title: modelData.name || modelData.id
      detail: modelData.description
      detailColor: modelData.origin === "broken" ? Look.urgent : Look.dim
      detailLines: 3
      note: modelData.origin
      onClicked: Place.showTemplate(modelData)
    }
  }

  Words {
    topPadding: Look.space(10)
    text: "To make one by hand, edit one of these and give it a new id."
    color: Look.dim
    font.pixelSize: Look.caption
  }
}
