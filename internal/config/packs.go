package config

// Packs holds the [packs] keys.
type Packs struct{}

func defaultPacks() Packs { return Packs{} }

func (Packs) validate() (key, problem string) { return "", "" }
