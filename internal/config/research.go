package config

// Research holds the [research] keys.
type Research struct{}

func defaultResearch() Research { return Research{} }

func (Research) validate() (key, problem string) { return "", "" }
