package config

// Panel holds the [panel] keys.
type Panel struct{}

func defaultPanel() Panel { return Panel{} }
