import QtQuick
import "../core"

// Shows, on every monitor, that the assistant has the mouse and keyboard.
Item {
  Query {
    id: hands

    method: "hands.status"
    topics: ["hands"]
  }

  Loader {
    active: Daemon.serving && (hands.result?.active ?? false)
    source: "Frames.qml"
  }
}
