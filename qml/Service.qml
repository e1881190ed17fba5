import QtQuick
import Quickshell.Io
import "core"
import "digest" as Digest

// The plugin's one instance: it keeps the daemon connected, and answers IPC.
// No method here approves anything or reveals a secret.
Item {
  id: root

  Component.onCompleted: Daemon.retain()
  Component.onDestruction: Daemon.release()

  IpcHandler {
    target: "otomo.assistant"

    function status(): string {
      return JSON.stringify({
        state: Otomo.mood,
        daemon: Daemon.phase,
        open: Otomo.opened,
        page: Otomo.page,
        working: Otomo.working,
        waiting: Otomo.cards.length,
        unread: Otomo.unread,
        model: Otomo.model
      })
    }

    function toggle(): void {
      if (Otomo.opened) Otomo.close()
      else Otomo.open("")
    }

    // A digest's notification comes this way, and leads to what it announced.
    function open(tab: string): void {
      Otomo.open(tab)
      if (tab === "digest" && Otomo.unread > 0) Digest.Place.readUnread()
    }

    function newChat(): void {
      Otomo.newChat()
      Otomo.open("ask")
    }

    function digest(): void { Otomo.open("digest") }

    function stop(): void { Daemon.send("cancel.all", {}) }

    function reloadConfig(): void { Daemon.send("config.reload", {}) }
  }
}
