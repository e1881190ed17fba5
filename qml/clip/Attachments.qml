pragma ComponentBehavior: Bound

import QtQuick
import "../core"
import "../kit"

// What will go with the next question.
Column {
  id: root

  readonly property var list: query.result ?? []
  readonly property int count: root.list.length

  // A button has been pressed, and the question is what comes next.
  signal changed()

  visible: root.count > 0
  spacing: Look.space(6)

  Query {
    id: query

    method: "attachment.list"
    topics: ["attachments"]
  }

  // By number, so that a row keeps the keyboard's place when its text arrives.
  Repeater {
    model: root.count

    Attachment {
      required property int index

      width: root.width
      attachment: root.list[index] ?? ({})
      onIntended: (method, params) => {
        Otomo.act(method, params, null)
        root.changed()
      }
    }
  }
}
