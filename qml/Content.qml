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

  readonly property var files: ({
    digest: "digest/DigestPage.qml",
    reader: "digest/ReaderPage.qml",
    handoff: "digest/HandoffPage.qml",
    privacy: "digest/PrivacyPage.qml",
    attention: "digest/AttentionPage.qml",
    rule: "digest/RulePage.qml",
    timeline: "digest/TimelinePage.qml",
    templates: "digest/TemplatesPage.qml",
    template: "digest/TemplatePage.qml",
    editor: "digest/EditorPage.qml",
    activity: "activity/ActivityPage.qml",
    settings: "settings/SettingsPage.qml",
    history: "ask/HistoryPage.qml",
    models: "settings/ModelsPage.qml",
    connect: "settings/ConnectPage.qml",
    actions: "settings/ActionsPage.qml",
    memory: "settings/MemoryPage.qml",
    health: "settings/HealthPage.qml",
    voice: "voice/VoicePage.qml",
    packs: "settings/PacksPage.qml",
    skills: "settings/SkillsPage.qml",
    browser: "clip/BrowserPage.qml",
    sources: "sources/SourcesPage.qml",
    source: "sources/SourcePage.qml",
    "add-source": "sources/AddSourcePage.qml",
    "search-key": "settings/SearchKeyPage.qml",
    research: "research/ResearchPage.qml",
    topic: "research/TopicPage.qml"
  })
  // The activity log can be read with no daemon; everything else waits for one.
  readonly property string file: Otomo.card ? "ApprovalCard.qml"
    : Daemon.down && Otomo.page !== "activity" ? "SetupPage.qml"
    : root.files[Otomo.page] ?? "ask/AskPage.qml"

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
