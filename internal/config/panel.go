package config

// Panel holds the [panel] keys.
type Panel struct {
	ReducedMotion bool `toml:"reduced_motion"`
}

func defaultPanel() Panel { return Panel{} }
