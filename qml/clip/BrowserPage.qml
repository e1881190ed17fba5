pragma ComponentBehavior: Bound

import QtQuick
import Quickshell
import "../core"
import "../kit"

// What is left to do in each browser, once the companion is installed.
FocusScope {
  id: root

  function copy(what: string, text: string): void {
    Quickshell.clipboardText = text
    Otomo.report({ message: `The ${what} is on the clipboard.` }, "")
  }

  implicitHeight: scroller.implicitHeight

  Query {
    id: tips

    method: "browser.status"
    topics: ["install"]
  }

  Scroller {
    id: scroller

    anchors.fill: parent
    focus: true

    Empty {
      width: parent.width
      visible: tips.error !== ""
      icon: Icons.fault
      text: Look.sentence(tips.error)
    }

    Repeater {
      model: tips.result ?? []

      Column {
        id: browser

        required property var modelData

        width: parent.width

        Heading { text: browser.modelData.name }

        Steps { text: browser.modelData.steps }

        Repeater {
          model: ["address", "path"]

          ListRow {
            required property string modelData

            width: browser.width
            icon: Icons.copy
            title: `Copy the ${modelData}`
            detail: browser.modelData[modelData]
            onClicked: root.copy(modelData, detail)
          }
        }
      }
    }

    Heading { text: "Then, on each site" }

    Steps { text: "Click Otomo among the browser's extensions, and choose Enable on this site. The crosshair then picks an element there." }
  }

  component Steps: Words { bottomPadding: Look.space(6) }
}
