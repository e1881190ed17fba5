package config

// Web holds the [web] keys.
type Web struct{}

func defaultWeb() Web { return Web{} }

func (Web) validate() (key, problem string) { return "", "" }
