pragma Singleton

import QtQuick
import "../core"
import "../kit"

// What the source pages share. A page is destroyed as another opens, so this is what it comes back to.
QtObject {
  id: root

  property string name
  property string wish

  function show(name: string): void {
    root.name = name
    Otomo.enter("source")
  }

  function word(health: string): string { return ({ ok: "On", checking: "Checking", failed: "Failed" })[health] ?? "Off" }

  // A cause may start with a program's name, which has no capital.
  function status(source: var): string { return source.health === "failed" ? source.status : Look.sentence(source.status ?? "") }

  function glyph(health: string): string { return ({ ok: Icons.check, checking: Icons.retry, failed: Icons.fault })[health] ?? Icons.minus }

  function tint(health: string): color { return health === "failed" ? Look.urgent : health === "off" ? Look.dim : Look.accent }
}
