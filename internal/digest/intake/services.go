package intake

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"otomo/internal/sys/phrase"
	"otomo/internal/sys/text"
)

//go:embed services.txt
var serviceSource string

// A sender is a source, and what is known of it.
type sender struct {
	source, name string
	traits       []string
}

func (s sender) is(trait string) bool { return slices.Contains(s.traits, trait) }

func (s sender) kind() Kind {
	for _, kind := range []Kind{Chat, Mail, Calendar, Agent, Work, System, Social, Media, Vault} {
		if s.is(string(kind)) {
			return kind
		}
	}
	return ""
}

// A directory finds known senders.
type directory struct{ bySource, byName, byHost map[string]sender }

var known = sync.OnceValue(func() directory {
	d := directory{map[string]sender{}, map[string]sender{}, map[string]sender{}}
	for line := range strings.Lines(serviceSource) {
		if line[0] == '#' {
			continue
		}
		f := strings.Split(line, "|")
		s := sender{strings.TrimSpace(f[0]), strings.TrimSpace(f[1]), strings.Fields(f[2])}
		d.bySource[s.source], d.byName[phrase.Key(s.source)] = s, s
		for alias := range strings.SplitSeq(f[3], ",") {
			if alias = strings.TrimSpace(alias); strings.Contains(alias, ".") {
				d.byHost[alias] = s
			}
			if alias != "" {
				d.byName[phrase.Key(alias)] = s
			}
		}
	}
	return d
})

// app finds a known sender by an app's name or id.
func (d directory) app(name string) (sender, bool) {
	key := phrase.Key(name)
	// Every client of these is as private as the service, however it is named.
	for _, service := range []string{"whatsapp", "telegram", "1password", "bitwarden", "keepass"} {
		if strings.Contains(key, service) {
			return d.byName[service], true
		}
	}
	if s, ok := d.edition(key); ok {
		return s, true
	}
	if parts := strings.Split(strings.TrimSuffix(name, ".desktop"), "."); len(parts) > 1 {
		if s, ok := d.edition(phrase.Key(parts[len(parts)-1])); ok {
			return s, true
		}
		if s := d.byName[phrase.Key(parts[1])]; s.is("protected") {
			return s, true
		}
	}
	return sender{}, false
}

// edition looks a name up, less any last words that only tell which build it is.
func (d directory) edition(key string) (sender, bool) {
	for {
		if s, ok := d.byName[key]; ok {
			return s, true
		}
		i := strings.LastIndexByte(key, ' ')
		if i < 0 || !slices.Contains([]string{
			"desktop", "web", "app", "browser", "client", "for", "linux", "bin", "git", "wayland",
			"stable", "unstable", "beta", "dev", "canary", "ptb", "nightly", "esr",
		}, key[i+1:]) {
			return sender{}, false
		}
		key = key[:i]
	}
}

// site returns the sender behind a host, which may have a port.
func (d directory) site(host string) sender {
	name, _, _ := strings.Cut(host, ":")
	for ok := true; ok; _, name, ok = strings.Cut(name, ".") {
		if s, found := d.byHost[name]; found {
			return s
		}
	}
	s := sender{source: text.Cut(host, MaxName), name: text.Cut(strings.TrimPrefix(host, "www."), MaxName)}
	switch first, _, _ := strings.Cut(host, "."); {
	case isLocal(host):
		s.traits = []string{string(System)}
	case first == "mail" || first == "webmail":
		s.traits = []string{string(Mail)}
	case first == "chat" || first == "mattermost" || first == "element":
		s.traits = []string{string(Chat)}
	case first == "calendar":
		s.traits = []string{string(Calendar)}
	}
	return s
}

func isLocal(host string) bool {
	name, _, _ := strings.Cut(host, ":")
	return name == "localhost" || name == "127.0.0.1" || strings.HasPrefix(host, "[::1]")
}

// stranger returns the sender for an app that is not known.
func stranger(name string) sender {
	name = text.Line(name, MaxName)
	if strings.Contains(name, ".") && !strings.Contains(name, " ") {
		return sender{source: name, name: name}
	}
	return sender{source: strings.ReplaceAll(strings.ToLower(name), " ", "-"), name: name}
}

// Source returns the source that a user means by an app's name, its id or a host.
func Source(name string) string {
	name = strings.TrimSpace(name)
	if s, ok := known().bySource[name]; ok {
		return s.source
	}
	if host := hostOf(name); host != "" {
		first, _, _ := strings.Cut(host, ".")
		isAppID := slices.Contains([]string{"org", "com", "net", "io", "dev", "de", "eu", "im"}, first) || name != strings.ToLower(name)
		if s := known().site(host); s.source != host || !isAppID || strings.Contains(name, "://") {
			return s.source
		}
	}
	if s, ok := known().app(name); ok {
		return s.source
	}
	return stranger(name).source
}

// Name returns what to call a source.
func Name(source string) string {
	if s, ok := known().bySource[source]; ok {
		return s.name
	}
	// An app id ends in the app's name, which has a capital where a host has none.
	if last := source[strings.LastIndexByte(source, '.')+1:]; last != strings.ToLower(last) {
		return last
	}
	return source
}

// Protected reports whether a source is a private messenger, a password manager or an authenticator.
func Protected(source string) bool { return known().bySource[source].is("protected") }
