import QtQuick
import Quickshell.Io
import "clip" as Clip
import "core"
import "digest" as Digest
import "hands" as Hands
import "voice"

// The plugin's one instance: it keeps the daemon connected, and answers IPC.
// No method here approves anything or reveals a secret.
Item {
  id: root

  Component.onCompleted: Daemon.retain()
  Component.onDestruction: Daemon.release()

  // Windows are named by their files, so that none is compiled until it is needed.
  Loader {
    active: Voice.shown && !Voice.docked || Voice.camera
    source: "voice/Surface.qml"
  }

  Loader {
    active: Voice.docked
    source: "voice/Docked.qml"
  }

  Hands.Glow {}

  Clip.Overlay {}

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
        model: Otomo.model,
        voice: Voice.phase,
        microphone: Voice.recording || Voice.now.wake === "listening"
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

    function voiceToggle(): void { Voice.talk("voice.toggle") }

    function newVoiceChat(): void { Voice.talk("voice.new") }

    function voiceCancel(): void { Voice.cancel() }

    function clip(): void { Otomo.clip() }

    function continueInHerdr(): void { Herdr.handOver("herdr.continue", {}) }

    function stop(): void {
      Voice.cancel()
      Daemon.send("cancel.all", {})
    }

    function reloadConfig(): void { Daemon.send("config.reload", {}) }
  }
}
