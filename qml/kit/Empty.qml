import QtQuick

// What a list says while it has nothing in it.
Column {
  id: root

  property string icon
  property string text

  topPadding: Look.space(20)
  bottomPadding: Look.space(20)
  spacing: Look.space(8)

  Label {
    anchors.horizontalCenter: parent.horizontalCenter
    text: root.icon
    color: Look.mix(0.4)
    font.pixelSize: Look.display
  }

  Label {
    width: root.width
    text: root.text
    color: Look.dim
    font.pixelSize: Look.small
    horizontalAlignment: Text.AlignHCenter
    wrapMode: Text.Wrap
  }
}
