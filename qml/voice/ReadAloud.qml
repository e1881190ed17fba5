import "../core"
import "../kit"

// Reads an answer or a digest aloud, or stops doing so.
IconButton {
  id: root

  // what is { turn } or { digest }.
  required property var what
  readonly property string name: JSON.stringify(root.what)
  readonly property bool reading: Voice.now.reading === root.name

  function press(): void {
    if (root.reading) Daemon.send("voice.read.stop", {})
    else Otomo.act("voice.read", Otomo.withKeys(Object.assign({ id: root.name }, root.what)), null)
  }

  visible: Voice.enabled
  iconText: root.reading ? Icons.stop : Icons.speaker
  tooltipText: root.reading ? "Stop reading" : "Read aloud"
  foreground: root.reading ? Look.accent : Look.dim

  onClicked: root.press()
}
