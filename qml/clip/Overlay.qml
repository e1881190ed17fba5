import QtQuick
import "../core"

// The capture overlay.
Item {
  id: root

  function start(): void { Otomo.act("clip.take", {}, null) }
}
