// A quiet button, for what leads to another page or view.
Action {
  bordered: false
  horizontalPadding: Look.space(6)
  foreground: selected ? Look.text : Look.dim
}
