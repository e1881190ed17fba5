pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import "ask"
import "core"
import "kit"

// What the panel holds: the tabs, any banner, and one page or the approval card.
// A page is an item with an implicit height; it gets that, or the room that is left.
FocusScope {
  id: root

  required property real room

  // A page with a title lies under a tab.
  readonly property var pages: ({
    ask: { file: "ask/AskPage.qml" },
    digest: { file: "digest/DigestPage.qml" },
    reader: { file: "digest/ReaderPage.qml", title: "Digest" },
    handoff: { file: "digest/HandoffPage.qml", title: "Send to agent" },
    privacy: { file: "digest/PrivacyPage.qml", title: "Privacy" },
    attention: { file: "digest/AttentionPage.qml", title: "Attention" },
    rule: { file: "digest/RulePage.qml", title: "Rule" },
    timeline: { file: "digest/TimelinePage.qml", title: "Timeline" },
    templates: { file: "digest/TemplatesPage.qml", title: "Templates" },
    template: { file: "digest/TemplatePage.qml", title: "Template" },
    editor: { file: "digest/EditorPage.qml", title: "Edit template" },
    activity: { file: "activity/ActivityPage.qml" },
    settings: { file: "settings/SettingsPage.qml" },
    history: { file: "ask/HistoryPage.qml", title: "History" },
    models: { file: "settings/ModelsPage.qml", title: "Model" },
    connect: { file: "settings/ConnectPage.qml", title: "Connect a model" },
    actions: { file: "settings/ActionsPage.qml", title: "Quick actions" },
    memory: { file: "settings/MemoryPage.qml", title: "Memory" },
    health: { file: "settings/HealthPage.qml", title: "Health" },
    voice: { file: "voice/VoicePage.qml", title: "Voice" },
    packs: { file: "settings/PacksPage.qml", title: "Packs and MCP servers" },
    skills: { file: "settings/SkillsPage.qml", title: "Skills and agents" },
    browser: { file: "clip/BrowserPage.qml", title: "Browser" },
    sources: { file: "sources/SourcesPage.qml", title: "Sources" },
    source: { file: "sources/SourcePage.qml", title: "Source" },
    "add-source": { file: "sources/AddSourcePage.qml", title: "Add a source" },
    "search-key": { file: "settings/SearchKeyPage.qml", title: "Search key" },
    research: { file: "research/ResearchPage.qml", title: "Research" },
    topic: { file: "research/TopicPage.qml", title: "Topic" }
  })
  readonly property var shown: root.pages[Otomo.page] ?? root.pages.ask
  // The activity log can be read with no daemon; everything else waits for one.
  readonly property string file: Otomo.card ? "ApprovalCard.qml"
    : Daemon.down && Otomo.page !== "activity" ? "SetupPage.qml"
    : root.shown.file

  function step(forward: bool): void {
    const from = root.Window.activeFocusItem
    from?.nextItemInFocusChain(forward)?.forceActiveFocus(forward ? Qt.TabFocusReason : Qt.BacktabFocusReason)
  }

  function shortcut(event: KeyEvent): bool {
    const tabs = Otomo.tabs.map(tab => tab.name)
    const turn = by => Otomo.showTab(tabs[(tabs.indexOf(Otomo.tab) + by + tabs.length) % tabs.length])
    if (event.key >= Qt.Key_1 && event.key < Qt.Key_1 + tabs.length) Otomo.showTab(tabs[event.key - Qt.Key_1])
    else if (event.key === Qt.Key_Tab) turn(1)
    else if (event.key === Qt.Key_Backtab) turn(-1)
    else if (event.key === Qt.Key_N) Otomo.newChat()
    else if (event.key === Qt.Key_H) Otomo.enter("history")
    else if (event.key === Qt.Key_M) Otomo.enter("models")
    else return false
    return true
  }

  implicitHeight: Math.min(root.room, layout.implicitHeight)

  Keys.onPressed: event => {
    event.accepted = true
    if (event.key === Qt.Key_Escape) Otomo.back()
    else if (event.key === Qt.Key_Down || event.key === Qt.Key_Up) root.step(event.key === Qt.Key_Down)
    else event.accepted = !Otomo.card && !!(event.modifiers & Qt.ControlModifier) && root.shortcut(event)
  }

  // Naming the first page has it compiled with the plugin, not as the panel opens.
  Component {
    AskPage {}
  }

  ColumnLayout {
    id: layout

    anchors.fill: parent
    spacing: Look.gap

    Header {
      Layout.fillWidth: true
      visible: !Otomo.card
      title: root.shown.title ?? ""
    }

    Loader {
      Layout.fillWidth: true
      active: Otomo.configProblem !== "" && !Otomo.card
      visible: active

      sourceComponent: Notice {
        title: "The config has a mistake"
        text: Otomo.configProblem
      }
    }

    Loader {
      Layout.fillWidth: true
      active: !!Otomo.status.release && Otomo.page === "settings" && !Otomo.card
      visible: active
      source: "settings/ReleaseBanner.qml"
    }

    Loader {
      id: page

      Layout.fillWidth: true
      Layout.fillHeight: true
      focus: true
      source: root.file
      onLoaded: (page.item as Item).forceActiveFocus()
    }

    Loader {
      Layout.fillWidth: true
      active: Otomo.message !== ""
      visible: active

      sourceComponent: Notice {
        text: Otomo.message
        alarming: Otomo.messageIsError

        Timer {
          interval: 2000 + 60 * Otomo.message.length
          running: !Otomo.messageIsError
          onTriggered: Otomo.message = ""
        }
      }
    }
  }
}
