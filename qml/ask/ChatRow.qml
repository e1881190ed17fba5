pragma ComponentBehavior: Bound

import QtQuick
import "../kit"

// One row of the chat, drawn by its kind. A kind from a newer daemon shows as plain text.
Item {
  id: root

  required property string json
  readonly property var row: JSON.parse(root.json)
  readonly property string kind: root.row.kind
  readonly property int above: root.row.index === 0 || root.row.continues ? 0
    : Look.space(({ question: 10, step: 7, end: 3 })[root.kind] ?? 10)

  signal linkHovered(string link)

  implicitHeight: root.above + loader.height

  Loader {
    id: loader

    y: root.above
    width: root.width
    sourceComponent: ({ prose, quote: prose, table, code, image, rule, question, step, error, end })[root.kind] ?? plain
  }

  Component {
    id: prose

    Prose {
      html: root.row.text
      quoted: root.kind === "quote"
      onHoveredLinkChanged: root.linkHovered(hoveredLink)
    }
  }

  Component {
    id: table

    Table {
      html: root.row.text
      onHoveredLinkChanged: root.linkHovered(hoveredLink)
    }
  }

  Component {
    id: code

    CodeBlock { row: root.row }
  }

  Component {
    id: image

    RemoteImage { row: root.row }
  }

  Component {
    id: rule

    Divider {}
  }

  Component {
    id: question

    Rectangle {
      implicitHeight: asked.implicitHeight + (attached.visible ? attached.height : 0)
      color: Qt.alpha(Look.accent, 0.1)
      radius: Look.radius

      Selectable {
        id: asked

        width: parent.width
        padding: Look.space(8)
        leftPadding: Look.inset
        rightPadding: Look.inset
        text: root.row.text
        font.bold: true
      }

      Caption {
        id: attached

        x: Look.inset
        y: asked.height - Look.space(4)
        width: parent.width - 2 * Look.inset
        bottomPadding: Look.space(4)
        visible: root.row.label !== ""
        text: `${Icons.attached} ${root.row.label}`
      }
    }
  }

  Component {
    id: step

    Step { row: root.row }
  }

  Component {
    id: error

    Failure { row: root.row }
  }

  Component {
    id: end

    TurnEnd { row: root.row }
  }

  Component {
    id: plain

    Selectable { text: root.row.text }
  }
}
