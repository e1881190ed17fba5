package config

// Kit holds the [kit] keys.
type Kit struct{}

func defaultKit() Kit { return Kit{} }

func (Kit) validate() (key, problem string) { return "", "" }
