package config

import (
	"fmt"
	"strings"

	"otomo/internal/sys/fspath"
	"otomo/internal/sys/web"
)

// Packs holds the [packs] keys.
type Packs struct {
	Email    bool `toml:"email"`
	Calendar bool `toml:"calendar"`
	Files    bool `toml:"files"`
	Projects bool `toml:"projects"`
	Messages bool `toml:"messages"`
	Meetings bool `toml:"meetings"`

	FilesRoot    string `toml:"files_root"`
	SignalURL    string `toml:"signal_url"`
	SignalNumber string `toml:"signal_number"`

	DisabledSkills  []string `toml:"disabled_skills"`
	TrustedProjects []string `toml:"trusted_projects"`
}

func defaultPacks() Packs {
	return Packs{Email: true, Calendar: true, Files: true, Projects: true, Messages: true, Meetings: true}
}

func (p Packs) validate() (key, problem string) {
	const wantFolder = "must begin with / or ~/, not %q"
	if p.FilesRoot != "" && !isRooted(p.FilesRoot) {
		return "packs.files_root", fmt.Sprintf(wantFolder, p.FilesRoot)
	}
	for _, project := range p.TrustedProjects {
		if !isRooted(project) {
			return "packs.trusted_projects", fmt.Sprintf(wantFolder, project)
		}
	}
	if p.SignalURL != "" && !isLoopbackOrigin(p.SignalURL) {
		return "packs.signal_url", `must be an http address on this machine with no path, such as "http://127.0.0.1:8080"`
	}
	if _, ok := PhoneNumber(p.SignalNumber); p.SignalNumber != "" && !ok {
		return "packs.signal_number", `must have its country code, such as "+15550102030"`
	}
	return "", ""
}

func isRooted(path string) bool {
	return strings.HasPrefix(path, "/") || fspath.Within("~", path)
}

func isLoopbackOrigin(raw string) bool {
	u, err := web.ParseURL(raw)
	if err != nil || u.Scheme != "http" || !web.IsFrontPage(u) || strings.ContainsAny(raw, "?#") {
		return false
	}
	return u.Hostname() == "localhost" || u.Hostname() == "127.0.0.1" || u.Hostname() == "::1"
}

// PhoneNumber returns an international number, as people write it, in E.164 form.
func PhoneNumber(written string) (string, bool) {
	// In "+44 (0)20", the zero is dialled only at home.
	number := strings.NewReplacer("(0)", "", " ", "", "\u00a0", "", "-", "", ".", "", "(", "", ")", "").Replace(written)
	digits, ok := strings.CutPrefix(number, "+")
	return number, ok && len(digits) >= 7 && len(digits) <= 15 && digits[0] != '0' && strings.Trim(digits, "0123456789") == ""
}
