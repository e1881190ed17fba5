pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import "../clip"
import "../core"
import "../kit"

// The composer, which grows upwards into the conversation. Under it are the
// things that match what is typed, or in an empty chat the quick actions.
FocusScope {
  id: root

  readonly property bool typing: Otomo.draft.trim() !== ""
  readonly property bool attached: attachments.count > 0
  // A word that starts with @ is the path of a file to attach.
  readonly property var mention: /(?:^|\s)@([^@\n]*)$/.exec(Otomo.draft.slice(-1000))?.[1] ?? null
  readonly property var files: root.mention !== null ? (completer.item as Query)?.result ?? [] : []
  readonly property var offers: root.files.length > 0 ? root.files.slice(0, Math.max(1, 8 - 2 * attachments.count))
    : root.typing && !root.attached && !Otomo.working ? offerQuery.result ?? [] : []
  readonly property bool empty: conversation.loaded ? conversation.count === 0 : !Otomo.status.chatting
  readonly property var entries: root.typing ? root.offers : root.empty && !root.attached && !Otomo.needsModel ? Otomo.quickActions : []
  // With no cursor, Enter asks the model. Only the arrows set one, never the pointer.
  property int cursor: -1
  readonly property string draft: Otomo.draft
  // A button that has done its work vanishes with the focus.
  readonly property bool focusVanished: root.activeFocus && root.Window.activeFocusItem?.visible === false

  function run(entry: var): void {
    root.cursor = -1
    conversation.following = true
    if (entry.prompt !== undefined) {
      Otomo.ask(entry.prompt)
    } else if (entry.path) {
      root.pickFile(entry.path)
    } else if (entry.fill) {
      Otomo.draft = entry.fill
    } else {
      Otomo.draft = ""
      if (entry.leaves) Otomo.close()
      Otomo.act("chat.pick", entry, null)
    }
  }

  function pickFile(path: string): void {
    const rest = Otomo.draft.slice(0, Otomo.draft.lastIndexOf("@"))
    if (path.endsWith("/")) Otomo.draft = `${rest}@${path}`
    else Otomo.act("attachment.file", { text: path }, () => Otomo.draft = rest)
  }

  function submit(): void {
    if (root.cursor >= 0) root.run(root.entries[root.cursor])
    else if (root.typing || root.attached) root.run({ prompt: Otomo.draft })
    else if (Otomo.needsModel) Otomo.enter("connect")
  }

  function shortcut(event: KeyEvent): bool {
    const control = event.modifiers === Qt.ControlModifier
    const quick = event.modifiers === Qt.AltModifier ? Otomo.quickActions[event.key - Qt.Key_1] : null
    if (quick) root.run(quick)
    else if (control && event.key === Qt.Key_C && Otomo.working) Otomo.act("chat.stop", {}, null)
    else if (control && event.key === Qt.Key_R) Otomo.act("chat.retry", Otomo.withKeys({}), null)
    else if (control && event.key === Qt.Key_S) Otomo.clip()
    else if (event.key === Qt.Key_Escape && root.cursor >= 0) root.cursor = -1
    else return conversation.scroll(event)
    return true
  }

  implicitHeight: layout.implicitHeight

  onEntriesChanged: root.cursor = -1
  onDraftChanged: root.cursor = -1
  onFocusVanishedChanged: if (root.focusVanished) Qt.callLater(composer.type, "")

  // Typing goes to the composer from anywhere on the page.
  Keys.onPressed: event => {
    event.accepted = root.shortcut(event)
    if (event.accepted || !/^[^\x00-\x20\x7f]/.test(event.text) || event.modifiers & (Qt.ControlModifier | Qt.AltModifier)) return
    composer.type(event.text)
    event.accepted = true
  }

  Query {
    id: offerQuery

    method: "chat.offers"
    params: ({ text: Otomo.draft.slice(0, 1000) })
  }

  Loader {
    id: completer

    active: root.mention !== null

    sourceComponent: Query {
      method: "attachment.complete"
      params: ({ text: root.mention ?? "" })
    }
  }

  ColumnLayout {
    id: layout

    anchors.fill: parent
    spacing: Look.space(8)

    Loader {
      Layout.fillWidth: true
      Layout.bottomMargin: Look.space(6)
      active: Otomo.needsModel && root.empty
      visible: active
      sourceComponent: Welcome {}
    }

    Conversation {
      id: conversation

      Layout.fillWidth: true
      Layout.fillHeight: true
      visible: conversation.count > 0
    }

    Loader {
      Layout.fillWidth: true
      active: !!Otomo.status.offer_hotkeys && !Otomo.working && conversation.count > 0
      visible: (item as HotkeyOffer)?.useful ?? false
      sourceComponent: HotkeyOffer {}
    }

    Attachments {
      id: attachments

      Layout.fillWidth: true
      onChanged: composer.type("")
    }

    Composer {
      id: composer

      Layout.fillWidth: true
      focus: true
      ready: root.typing || root.attached
      placeholder: root.attached ? "Ask about it" : Otomo.needsModel ? "Find a command, app, theme or window" : root.empty ? "Ask, or find a command, app or theme" : "Ask a follow-up"
      intercept: root.shortcut
      onSubmitted: root.submit()
      onStepped: by => root.cursor = Math.max(-1, Math.min(root.cursor + by, root.entries.length - 1))
    }

    Column {
      Layout.fillWidth: true
      visible: root.entries.length > 0

      Repeater {
        model: root.entries

        ListRow {
          id: row

          required property var modelData
          required property int index
          readonly property bool folder: row.modelData.path?.endsWith("/") ?? false

          width: parent.width
          activeFocusOnTab: false
          hasCursor: root.cursor === row.index
          color: row.hasCursor || hover.hovered ? row.fill : "transparent"
          icon: row.modelData.path ? (row.folder ? Icons.folder : Icons.file)
            : ({ command: Icons.terminal, app: Icons.app, theme: Icons.theme, window: Icons.window })[row.modelData.kind] ?? Icons.bolt
          iconColor: row.hasCursor ? Look.accent : Look.dim
          title: row.modelData.title ?? row.modelData.label ?? row.modelData.name
          detail: row.modelData.detail ?? ""
          note: row.modelData.prompt ? `Alt+${row.index + 1}`
            : row.modelData.fill || row.folder ? "Complete"
            : row.modelData.path ? "Attach"
            : ({ app: "Open", theme: "Switch", window: "Focus" })[row.modelData.kind] ?? "Run"
          onClicked: root.run(root.entries[row.index])

          HoverHandler { id: hover }
        }
      }
    }

    RowLayout {
      spacing: Look.gap

      Caption {
        Layout.fillWidth: true
        Layout.maximumWidth: Math.ceil(implicitWidth)
        text: `${Otomo.needsModel ? "No model" : Otomo.model || "Starting"} ${Icons.expand}`
        elide: Text.ElideMiddle
        color: modelPointer.containsMouse ? Look.text : Look.dim

        MouseArea {
          id: modelPointer

          anchors.fill: parent
          anchors.margins: -Look.space(4)
          hoverEnabled: true
          cursorShape: Qt.PointingHandCursor
          onClicked: Otomo.enter(Otomo.needsModel ? "connect" : "models")
        }
      }

      Caption {
        visible: !!Otomo.status.auto_approve
        text: "Auto-approve is on"
        color: Look.urgent
      }

      Caption {
        Layout.fillWidth: true
        Layout.preferredWidth: conversation.link ? root.width : implicitWidth
        horizontalAlignment: Text.AlignRight
        text: conversation.link || (Otomo.working ? "Ctrl+C stops"
          : root.cursor >= 0 ? "Enter picks it"
          : root.offers.length > 0 ? "Enter asks · ↓ picks"
          : root.typing ? "Enter asks · Shift+Enter adds a line"
          : root.empty && !root.attached ? "@ attaches a file" : "")
      }
    }
  }
}
