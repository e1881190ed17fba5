import "../kit"

// The Digest tab. Its dot, and the bar icon's, follow Otomo.unread.
Empty {
  icon: Icons.digest
  text: "No digest yet."
}
