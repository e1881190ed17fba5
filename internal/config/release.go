package config

import "otomo/internal/sys/web"

// Release holds the [release] keys.
type Release struct {
	URL string `toml:"url"`
}

func (r Release) validate() (key, problem string) {
	if _, err := web.ParseHTTPS(r.URL); r.URL != "" && err != nil {
		return "release.url", "is wrong: " + err.Error()
	}
	return "", ""
}
