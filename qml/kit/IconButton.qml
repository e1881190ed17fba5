import qs.Ui as Ui

// A button that is one glyph.
Ui.PanelActionButton {
  focusable: true
  foreground: Look.dim
  hoverColor: Look.text
  opacity: enabled ? 1 : 0.3
}
