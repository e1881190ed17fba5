import QtQuick
import QtQuick.Layouts
import "../kit"

// What the conversation is doing, in a word.
RowLayout {
  spacing: Look.space(8)

  Caption {
    text: ({
      connecting: "Connecting",
      transcribing: "One moment",
      thinking: "Thinking",
      approval: "Needs approval",
      speaking: "Speaking",
      answered: "Anything else?",
      error: "Voice stopped"
    })[Voice.phase] ?? "Listening"
    color: Voice.phase === "error" ? Look.urgent : Look.accent
    font.bold: true
    font.capitalization: Font.AllUppercase
    font.letterSpacing: 1.2
  }

  Meter { visible: Voice.phase === "listening" || Voice.phase === "answered" }
}
