package config

// Voice holds the [voice] keys.
type Voice struct{}

func defaultVoice() Voice { return Voice{} }

func (Voice) validate() (key, problem string) { return "", "" }
