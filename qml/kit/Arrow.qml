// The mark of a row that leads to a page.
Label {
  text: Icons.forward
  color: Look.dim
}
