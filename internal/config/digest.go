package config

// Digest holds the [digest] keys.
type Digest struct{}

func defaultDigest() Digest { return Digest{} }

func (Digest) validate() (key, problem string) { return "", "" }
