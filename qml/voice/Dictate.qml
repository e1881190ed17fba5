import QtQuick
import "../core"
import "../kit"

// The microphone of a text box. What is said goes in at the caret, and is never submitted.
IconButton {
  id: root

  // target is a TextInput or a TextEdit.
  required property Item target
  readonly property var box: root.target
  property bool busy: false
  readonly property bool listening: root.busy && Voice.now.dictation !== "transcribing"
  // After a try that failed for want of a model, the button offers that model.
  property bool failed: false
  readonly property var wanted: root.failed ? Voice.now.missing ?? null : null
  readonly property var download: root.failed ? Voice.now.download ?? null : null

  function press(): void {
    if (root.busy) Daemon.send("voice.dictate.stop", {})
    else if (root.download) Daemon.send("voice.download.cancel", {})
    else if (root.wanted) Voice.download(root.wanted)
    else root.listen()
  }

  function listen(): void {
    if (!root.box.activeFocus) root.box.cursorPosition = root.box.length
    root.box.forceActiveFocus()
    root.busy = true
    Otomo.message = ""
    Daemon.call(root, "voice.dictate", Otomo.withKeys({}), (words, error) => {
      root.busy = false
      root.failed = error !== ""
      if (error) Otomo.report(null, root.wanted ? `${root.wanted.title} is missing. Press ${Icons.download} or Alt+V to get its ${root.wanted.megabytes} MB from ${root.wanted.from}.` : error)
      else if (words.text !== "") root.write(words.text)
      if (!error && words.notice) Otomo.report(null, words.notice)
    })
  }

  function write(words: string): void {
    root.box.remove(root.box.selectionStart, root.box.selectionEnd)
    const at = root.box.cursorPosition
    const gap = neighbour => /\S/.test(neighbour) ? " " : ""
    root.box.insert(at, gap(root.box.text.charAt(at - 1)) + words + gap(root.box.text.charAt(at)))
  }

  visible: Voice.enabled
  focusable: false
  iconText: root.download ? "" : root.wanted ? Icons.download : root.busy && !root.listening ? Icons.more : Icons.microphone
  tooltipText: root.download ? "Stop the download" : root.wanted ? `Download ${root.wanted.title}` : root.busy ? "Done  Alt+V" : "Dictate  Alt+V"
  foreground: root.busy || root.wanted ? Look.accent : Look.dim
  hoverColor: root.busy ? Look.accent : Look.text

  onClicked: root.press()
  Component.onDestruction: if (root.busy) Daemon.send("voice.dictate.cancel", {})

  // The button fills from below with the microphone's level.
  Rectangle {
    anchors.bottom: parent.bottom
    width: parent.width
    height: root.listening ? parent.height * (Voice.still ? 1 : Voice.levels[0]) : 0
    radius: root.radius
    color: Qt.alpha(Look.accent, 0.25)
  }

  Rectangle {
    anchors.fill: parent
    visible: root.busy
    radius: root.radius
    color: "transparent"
    border.color: Look.accent
  }

  Caption {
    anchors.centerIn: parent
    text: root.download ? `${root.download.percent}%` : ""
    color: Look.accent
  }

  Shortcut {
    sequence: "Alt+V"
    autoRepeat: false
    enabled: Voice.enabled && root.box.activeFocus
    onActivated: root.press()
  }

  Shortcut {
    sequence: "Escape"
    enabled: root.busy
    onActivated: Daemon.send("voice.dictate.cancel", {})
  }
}
