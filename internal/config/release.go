package config

// Release holds the [release] keys.
type Release struct{}

func defaultRelease() Release { return Release{} }

func (Release) validate() (key, problem string) { return "", "" }
