import QtQuick
import Quickshell.Io

// One attempt at a connection to the daemon: JSON-RPC, a message a line.
Socket {
  id: root

  property int lastId: 0
  property var pending: ({})
  property bool over: false

  signal opened()
  signal ended()
  signal pushed(var event)

  // done gets (result, error), where error is a message or "".
  function call(method: string, params: var, done: var): void {
    root.pending[++root.lastId] = done
    root.write(JSON.stringify({ jsonrpc: "2.0", id: root.lastId, method: method, params: params }) + "\n")
    root.flush()
  }

  function receive(line: string): void {
    const message = JSON.parse(line)
    if (message.method === "event") {
      root.pushed(message.params)
      return
    }
    const done = root.pending[message.id]
    delete root.pending[message.id]
    if (done) done(message.result, message.error?.message ?? "")
  }

  function end(): void {
    if (root.over) return
    root.over = true
    root.ended()
    for (const done of Object.values(root.pending)) done(null, "the daemon went away")
  }

  parser: SplitParser {
    onRead: line => root.receive(line)
  }

  onConnectionStateChanged: root.connected ? root.opened() : root.end()
  Component.onCompleted: root.error.connect(root.end)
}
