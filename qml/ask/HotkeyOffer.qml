import QtQuick
import "../core"
import "../kit"

// Offered once, after the first answer.
ListRow {
  id: root

  readonly property var free: (installed.result?.hotkeys ?? []).filter(key => key.state === "free")
  readonly property bool useful: root.free.length > 0 && !installed.result.hotkeys_installed

  icon: Icons.keyboard
  iconColor: Look.accent
  title: "Reach Otomo from the keyboard"
  detail: root.free.slice(0, 2).map(key => `${key.label}: ${key.chord}`)
    .concat(root.free.length > 2 ? [`and ${root.free.length - 2} more, on chords that are free`] : []).join("\n")
  detailLines: 4
  color: Look.fill
  activeFocusOnTab: false

  Query {
    id: installed

    method: "install.status"
  }

  Action {
    text: "Add hotkeys"
    primary: true
    onClicked: Otomo.act("install.apply", { what: "hotkeys" }, () => {
      Otomo.report({ message: "The hotkeys are added; Settings lists them." }, "")
      Daemon.send("panel.welcomed", {})
    })
  }

  IconButton {
    iconText: Icons.close
    tooltipText: "Not now; Settings has them too"
    onClicked: Daemon.send("panel.welcomed", {})
  }
}
