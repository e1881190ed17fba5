pragma ComponentBehavior: Bound

import QtQuick
import "../core"
import "../kit"

// The chat's rows. It asks the daemon only for those that changed, at the pace
// that it can draw them, and follows the latest until the reader scrolls away.
Item {
  id: root

  readonly property int count: rows.count
  property bool loaded: false
  property bool following: true
  // link is the address under the pointer.
  property string link
  property string waiting
  property int revision: 0
  property bool busy: false
  property bool stale: false

  function read(): void {
    root.stale = root.busy || pause.running
    if (root.stale || !Daemon.serving) return
    root.busy = true
    Daemon.call(root, "chat.read", { revision: root.revision }, (update, error) => {
      root.busy = false
      if (!error) root.apply(update)
      pause.start()
    })
  }

  function apply(update: var): void {
    if (rows.count > update.count) rows.remove(update.count, rows.count - update.count)
    const added = update.rows.filter(row => row.index >= rows.count)
    for (const row of update.rows.slice(0, update.rows.length - added.length)) rows.setProperty(row.index, "json", JSON.stringify(row))
    if (added.length > 0) rows.append(added.map(row => ({ json: JSON.stringify(row) })))
    root.revision = update.revision
    root.waiting = update.waiting
    root.loaded = true
    root.follow()
  }

  function follow(): void {
    if (root.following) Qt.callLater(list.positionViewAtEnd)
  }

  function scroll(event: KeyEvent): bool {
    if (!Look.scroll(list, event, false)) return false
    root.following = list.atYEnd
    return true
  }

  // Once it has filled the panel, a list's guess at its own height must not shrink it again.
  implicitHeight: rows.count > 40 ? Look.space(2000) : list.contentHeight

  onFollowingChanged: root.follow()
  Component.onCompleted: root.read()

  Connections {
    function onChanged(topic: string): void {
      if (topic === "chat") root.read()
    }

    function onServingChanged(): void {
      root.revision = 0
      root.read()
    }

    target: Daemon
  }

  Connections {
    function onChatLeft(): void { root.following = true }

    target: Otomo
  }

  Timer {
    id: pause

    interval: 40
    onTriggered: if (root.stale) root.read()
  }

  List {
    id: list

    anchors.fill: parent
    model: ListModel { id: rows }
    onContentHeightChanged: root.follow()
    onHeightChanged: root.follow()
    onMovementStarted: root.following = false
    onMovementEnded: root.following = list.atYEnd
    onDraggedChanged: root.following = !list.dragged && list.atYEnd

    delegate: ChatRow {
      width: list.width
      onLinkHovered: link => root.link = link
    }

    footer: Item {
      implicitHeight: root.waiting ? pending.implicitHeight : Look.space(2)

      Label {
        id: pending

        width: list.width
        padding: Look.inset
        text: root.waiting ? Look.sentence(root.waiting) + "…" : ""
        color: Look.dim
        font.pixelSize: Look.small
        wrapMode: Text.Wrap
      }
    }
  }

  Loader {
    anchors.horizontalCenter: parent.horizontalCenter
    anchors.bottom: parent.bottom
    active: !root.following && !list.atYEnd

    sourceComponent: IconButton {
      focusable: false
      bordered: true
      color: Qt.alpha(Look.background, 1)
      foreground: Look.text
      iconText: Icons.down
      tooltipText: "Go to the latest"
      onClicked: root.following = true
    }
  }
}
