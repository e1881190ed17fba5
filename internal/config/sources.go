package config

// Sources holds the [sources] keys.
type Sources struct{}

func defaultSources() Sources { return Sources{} }

func (Sources) validate() (key, problem string) { return "", "" }
