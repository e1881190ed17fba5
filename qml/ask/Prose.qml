import QtQuick
import "../kit"

// Rich text that the daemon made, in the theme's colours. Its links were checked there.
Selectable {
  id: root

  required property string html
  property bool quoted: false

  readonly property string sheet: `<style>
    p { margin-top: ${Look.space(8)}px; margin-bottom: 0; white-space: pre-wrap; line-height: 115% }
    p.tight { margin-top: ${Look.space(2)}px }
    p.h1, p.h2, p.h3 { font-weight: 700; margin-top: ${Look.space(12)}px }
    p.h1 { font-size: ${Look.title}px }
    p.h2 { font-size: ${Look.subtitle}px }
    p.first { margin-top: 0 }
    a { color: ${Look.accent} }
    .marker { color: ${Look.dim} }
    .code { color: ${Look.accent} }
    table { border-width: 0.5px; border-style: solid; border-color: ${Look.mix(0.14)} }
    th, td { padding: ${Look.space(5)}px ${Look.inset}px }
    th { color: ${Look.dim} }
  </style>`

  function inPixels(html: string): string {
    const px = characters => Math.round(characters * digit.advanceWidth) + "px"
    return html.replace(/style="margin-left:(\d+)ch;text-indent:(-?\d+)ch"/g, (_, left, first) => `style="margin-left:${px(left)};text-indent:${px(first)}"`)
  }

  leftPadding: root.quoted ? 2 * Look.inset + Look.space(2) : Look.inset
  rightPadding: Look.inset
  textFormat: TextEdit.RichText
  text: root.sheet + root.inPixels(root.html)
  color: root.quoted ? Look.dim : Look.text

  onLinkActivated: link => Qt.openUrlExternally(link)

  TextMetrics {
    id: digit

    font: root.font
    text: "0"
  }

  HoverHandler { cursorShape: root.hoveredLink ? Qt.PointingHandCursor : Qt.IBeamCursor }

  Rectangle {
    x: Look.inset
    width: Look.space(2)
    height: parent.height
    color: Look.mix(0.3)
    visible: root.quoted
  }
}
