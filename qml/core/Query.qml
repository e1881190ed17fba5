import QtQuick

// Keeps the result of one method fresh: it is read again when the parameters or
// one of the topics change, with never more than one call under way.
QtObject {
  id: root

  required property string method
  property var params: ({})
  property list<string> topics

  property var result: null
  property string error: ""
  property bool loaded: false
  property bool busy: false
  property bool stale: false

  readonly property Connections follow: Connections {
    function onChanged(topic: string): void {
      if (root.topics.includes(topic)) root.refresh()
    }

    function onServingChanged(): void { root.refresh() }

    target: Daemon
  }

  function refresh(): void {
    root.stale = root.busy
    if (root.busy || !Daemon.serving) return
    root.busy = true
    Daemon.call(root, root.method, root.params, (result, error) => {
      root.busy = false
      root.error = error
      // An equal result would rebuild every row, and lose the keyboard's place.
      if (!error && JSON.stringify(result) !== JSON.stringify(root.result)) root.result = result
      root.loaded = true
      if (root.stale) root.refresh()
    })
  }

  // change sends an intent that makes the result out of date.
  function change(method: string, params: var): void {
    Otomo.message = ""
    Daemon.call(root, method, params, (result, error) => {
      Otomo.report(result, error)
      root.refresh()
    })
  }

  onParamsChanged: if (root.loaded || root.busy) root.refresh()
  Component.onCompleted: root.refresh()
}
