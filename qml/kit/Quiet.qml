// A quiet button, for what leads to another page or view.
Action {
  bordered: false
  foreground: selected ? Look.text : Look.dim
}
