// Small, quiet text.
Label {
  color: Look.dim
  font.pixelSize: Look.caption
}
