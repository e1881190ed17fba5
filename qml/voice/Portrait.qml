import QtQuick

// The face, as the conversation moves it. A double click switches mini mode.
Face {
  mood: ({
    connecting: "resting",
    transcribing: "thinking",
    thinking: "thinking",
    approval: "asking",
    speaking: "speaking",
    error: "troubled",
    idle: "resting"
  })[Voice.phase] ?? "listening"
  levels: Voice.levels
  still: Voice.still

  TapHandler { onDoubleTapped: Voice.toggleView() }
}
