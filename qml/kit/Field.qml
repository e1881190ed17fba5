import qs.Ui as Ui

// One line of input.
Ui.TextField {
  foreground: Look.text
  placeholderTextColor: Look.dim
}
