import QtQuick
import "../core"
import "../kit"

// Offers a local model, and shows how far its download is.
ListRow {
  id: root

  required property var wanted
  readonly property var download: Voice.now.download?.title === root.wanted?.title ? Voice.now.download ?? null : null

  visible: !!root.wanted
  icon: Icons.download
  iconColor: Look.accent
  title: root.wanted?.title ?? ""
  detail: root.wanted ? `${root.wanted.megabytes} MB from ${root.wanted.from}` : ""
  note: root.download ? `${root.download.percent}%` : ""

  onClicked: root.download ? Daemon.send("voice.download.cancel", {}) : Voice.download(root.wanted)

  Action {
    focusable: false
    primary: !root.download
    text: root.download ? "Stop" : "Download"
    onClicked: root.clicked()
  }

  Rectangle {
    parent: root
    x: Look.inset
    y: root.height - height
    width: (root.width - 2 * x) * (root.download?.percent ?? 0) / 100
    height: Look.space(2)
    color: Look.accent
  }
}
