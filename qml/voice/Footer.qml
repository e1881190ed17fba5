import QtQuick
import QtQuick.Layouts
import "../core"
import "../kit"

// Under the captions: the step under way, what needs the user, and what it costs.
ColumnLayout {
  id: root

  readonly property bool failed: Voice.phase === "error"
  readonly property bool asking: Voice.phase === "approval"
  readonly property string trouble: Voice.refusal || (Voice.now.notice ?? "")
  readonly property string step: root.failed || root.asking ? "" : Voice.now.activity ?? ""
  readonly property int paid: Voice.now.paid_seconds ?? 0
  readonly property bool billed: Voice.now.engine === "live" && (root.paid > 0 || !root.failed)
  readonly property var missing: Voice.enabled ? Voice.now.missing ?? null : null
  readonly property bool useful: root.failed || root.asking || root.billed || Voice.camera || root.trouble + root.step !== ""

  function mend(): void {
    if (!Voice.enabled) Daemon.send("voice.enable", { on: true })
    if (Voice.enabled && !root.missing && Otomo.needsModel) {
      Otomo.open("ask")
      Otomo.enter("connect")
    } else {
      Voice.showPage()
    }
    if (root.missing) Voice.download(root.missing)
    Voice.cancel()
  }

  visible: root.useful
  spacing: Look.space(6)

  Label {
    Layout.fillWidth: true
    visible: root.failed || root.asking
    text: root.failed ? Look.sentence(Voice.now.error ?? "") : Otomo.card?.summary ?? ""
    wrapMode: Text.Wrap
    maximumLineCount: 6
  }

  Caption {
    Layout.fillWidth: true
    visible: root.trouble !== ""
    text: Look.sentence(root.trouble)
    color: Look.urgent
    wrapMode: Text.Wrap
    maximumLineCount: 3
  }

  RowLayout {
    visible: root.failed || root.asking
    spacing: Look.space(10)

    Action {
      primary: true
      text: root.asking ? "Review"
        : !Voice.enabled ? "Turn on voice"
        : root.missing ? `Download ${Number(root.missing.megabytes)} MB`
        : Otomo.needsModel ? "Connect a model" : "Voice settings"
      onClicked: root.asking ? Otomo.open("") : root.mend()
    }

    Caption {
      Layout.fillWidth: true
      text: root.asking ? "Speech never approves anything." : root.missing ? `from ${root.missing.from}` : ""
      wrapMode: Text.Wrap
    }
  }

  RowLayout {
    visible: root.billed || Voice.camera || root.step !== ""
    spacing: Look.space(8)

    CameraBadge {}

    Caption {
      Layout.fillWidth: true
      text: root.step
    }

    Caption {
      visible: root.billed
      text: `GPT-Live ${Math.floor(root.paid / 60)}:${String(root.paid % 60).padStart(2, "0")} of ${Math.round(Voice.now.cap_seconds / 60)} min`
      color: Voice.now.cap_seconds - root.paid <= 60 ? Look.urgent : Look.dim
    }
  }
}
