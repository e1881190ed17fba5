import QtQuick
import "../core"
import "../kit"

// A picture on the web. Loading it tells its server so, and so waits for a click.
Column {
  id: root

  required property var row
  readonly property string address: root.row.url ?? ""
  property string picture
  property string problem
  property bool loading: false

  function load(): void {
    if (root.loading) return
    const address = root.address
    root.loading = true
    Daemon.call(root, "image.load", { url: address }, (result, error) => {
      root.loading = false
      root.problem = error
      if (address === root.address) root.picture = result?.url ?? ""
    })
  }

  spacing: Look.space(4)

  onAddressChanged: root.picture = ""

  ListRow {
    width: root.width
    visible: root.picture === ""
    bordered: true
    icon: Icons.image
    title: root.row.text || "Picture"
    detail: root.problem ? `${root.row.label}: ${root.problem}` : root.row.label
    detailColor: root.problem ? Look.urgent : Look.dim
    detailLines: 4
    note: root.loading ? "Loading…" : root.problem ? "Try again" : "Click to load"
    onClicked: root.load()
  }

  Image {
    x: Look.inset
    width: Math.min(implicitWidth, root.width - 2 * Look.inset)
    height: Math.min(width * implicitHeight / Math.max(1, implicitWidth), Look.space(320))
    visible: root.picture !== ""
    source: root.picture
    cache: false
    mipmap: true
    fillMode: Image.PreserveAspectFit
    horizontalAlignment: Image.AlignLeft
  }

  Caption {
    x: Look.inset
    width: root.width - 2 * Look.inset
    visible: root.picture !== ""
    text: root.row.label
  }
}
