package config

// Harness holds the [harness] keys.
type Harness struct{}

func defaultHarness() Harness { return Harness{} }

func (Harness) validate() (key, problem string) { return "", "" }
