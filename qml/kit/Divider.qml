import qs.Ui as Ui

Ui.PanelSeparator {
  foreground: Look.text
}
