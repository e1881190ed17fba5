pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import "../core"
import "../kit"

// The Digest tab: what is going on, the digests, and the way to everything that steers them.
Page {
  id: root

  readonly property var overview: home.result ?? ({})
  readonly property var digests: root.overview.digests ?? []
  readonly property var reviews: root.overview.reviews ?? []
  readonly property bool busy: root.asked || !!root.overview.activity?.busy
  property bool asked: false
  // The sources stay listed for the whole first visit, not just until one is allowed.
  property bool welcoming: false

  function generate(): void {
    if (root.asked) return
    root.asked = true
    Otomo.message = ""
    Daemon.call(root, "digest.now", Otomo.withKeys({}), (result, error) => {
      root.asked = false
      if (result?.id) Place.read(result.id)
      else Otomo.report({ message: result?.text }, error)
    })
  }

  function markSeen(): void { home.change("digest.seen", {}) }

  problem: home.error || (root.overview.problems ?? []).join("\n")

  onOverviewChanged: if (root.overview.welcome) root.welcoming = true

  Keys.onPressed: event => {
    if (event.modifiers !== Qt.ControlModifier) return
    if (event.key === Qt.Key_G) root.generate()
    else if (event.key === Qt.Key_S) root.markSeen()
    else if (event.key === Qt.Key_T) Place.showThread(null)
    else return
    event.accepted = true
  }

  head: RowLayout {
    width: parent.width
    spacing: Look.space(4)

    Label {
      Layout.leftMargin: Look.inset
      Layout.preferredWidth: Look.space(20)
      text: ({ off: Icons.refused, paused: Icons.quiet, holding: Icons.snooze })[root.overview.activity?.state] ?? Icons.digest
      color: root.busy ? Look.accent : Look.dim
      font.pixelSize: Look.subtitle
    }

    Label {
      Layout.fillWidth: true
      text: root.overview.activity?.text ?? ""
      color: root.busy ? Look.accent : Look.dim
      font.pixelSize: Look.small
    }

    IconButton {
      iconText: Icons.seen
      tooltipText: "Mark everything seen  Ctrl+S"
      focusable: false
      enabled: root.overview.unread > 0 || root.overview.backlog > 0
      onClicked: root.markSeen()
    }

    Action {
      text: root.asked ? "Stop" : "Digest now"
      tooltipText: root.asked ? "" : "Ctrl+G"
      onClicked: root.asked ? Daemon.send("cancel", {}) : root.generate()
    }
  }

  foot: [
    Divider {},
    Strip {
      leftPadding: Look.space(4)
      rightPadding: 0
      spacing: 0

      Quiet { iconText: Icons.history; text: "Timeline"; onClicked: Place.showThread(null) }

      Quiet { iconText: Icons.app; text: "Sources"; onClicked: Otomo.enter("sources") }

      Quiet { iconText: Icons.privacy; text: "Privacy"; onClicked: Otomo.enter("privacy") }

      Quiet { iconText: Icons.rule; text: "Attention"; onClicked: Otomo.enter("attention") }

      Quiet { iconText: Icons.template; text: "Templates"; onClicked: Otomo.enter("templates") }
    }
  ]

  Query {
    id: home

    method: "digest.home"
    topics: ["digest", "settings"]
  }

  Repeater {
    model: root.reviews

    ListRow {
      id: review

      required property var modelData

      width: parent.width
      icon: Icons.snooze
      title: review.modelData.subject
      detail: review.modelData.wakes
      onClicked: Otomo.enter("attention")

      IconButton {
        iconText: Icons.close
        tooltipText: "Hide; the review still happens"
        focusable: false
        onClicked: home.change("digest.review.change", { id: review.modelData.id, do: "hide" })
      }
    }
  }

  Empty {
    width: parent.width
    visible: !!root.overview.empty && !root.welcoming
    icon: Icons.digest
    text: root.overview.empty ?? ""
  }

  Repeater {
    model: root.digests.length

    ListRow {
      id: row

      required property int index
      readonly property var digest: root.digests[row.index] ?? ({})

      width: parent.width
      icon: row.digest.unread ? Icons.unread : " "
      iconColor: Look.accent
      title: row.digest.title ?? ""
      titleLines: 2
      detail: row.digest.lead ?? ""
      note: Look.when(row.digest.time ?? "")
      onClicked: Place.read(row.digest.id)
      Component.onCompleted: if (row.index === 0 || row.digest.id === Place.digest && !root.overview.unread) row.focus = true
    }
  }

  Loader {
    width: parent.width
    active: root.welcoming
    sourceComponent: Welcome {}
  }
}
