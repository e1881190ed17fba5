import QtQuick
import QtQuick.Layouts
import "../core"
import "../kit"

// Plain words for the daemon to make a draft of, which may take a model a while.
RowLayout {
  id: root

  required property string method
  property string revise
  property alias text: field.text
  property alias placeholder: field.placeholderText
  property bool busy: false

  signal drafted(var result)

  function submit(): void {
    if (root.busy) return
    root.busy = true
    Otomo.message = ""
    Daemon.call(root, root.method, Otomo.withKeys({ text: field.text, revise: root.revise }), (result, error) => {
      root.busy = false
      Otomo.report(null, error)
      if (!error) root.drafted(result)
    })
  }

  function takeFocus(): void { field.focus = true }

  width: parent.width
  spacing: Look.space(6)

  Field {
    id: field

    Layout.fillWidth: true
    readOnly: root.busy
    onAccepted: root.submit()
  }

  Action {
    Layout.preferredHeight: field.height
    focusable: root.busy
    text: root.busy ? "Drafting… Stop" : root.revise ? "Revise" : "Draft"
    primary: true
    enabled: field.text.trim() !== ""
    onClicked: root.busy ? Daemon.send("cancel", {}) : root.submit()
  }

  IconButton {
    visible: root.method === "digest.template.draft" && Herdr.available
    enabled: !root.busy && field.text.trim() !== ""
    iconText: Icons.terminal
    tooltipText: "Have an agent draft it in Herdr"
    onClicked: Herdr.handOver("herdr.template", { text: field.text, revise: root.revise })
  }
}
