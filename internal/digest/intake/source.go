package intake

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"strings"
	"sync"

	"otomo/internal/sys/phrase"
	"otomo/internal/sys/text"
)

// The hints that tell where a notification came from.
const (
	entryHint    = "desktop-entry"
	originHint   = "x-kde-origin-name" // a page's host, or a phone's name
	phoneAppHint = "x-kde-display-appname"
)

// An envelope is a notification with its relay taken off.
type envelope struct {
	sender
	// title is plain. body still has its markup.
	title, body string
	open        Target
	// remote is set if a web page or a phone chose the text and the urgency.
	remote bool
}

// unwrap finds who really sent a notification.
func unwrap(n Notification) envelope {
	app, entry := identity(n.App), identity(n.Hints[entryHint])
	s, isKnown := identify(app, entry)
	if s.source == Unknown {
		// An icon is enough to keep a nameless app private, though not to trust it.
		if byIcon, ok := known().app(path.Base(n.Icon)); ok && byIcon.is("protected") {
			s, isKnown = byIcon, true
		}
	}
	e := envelope{sender: s, title: oneLine(n.Summary), body: n.Body, open: Target{App: cmp.Or(entry, app)}}
	switch {
	case s.is("phone"):
		return e.fromPhone(n.Hints)
	case s.is("terminal"):
		e.sender = agentIn(e)
	case s.is("chromium") || !isKnown || webAppHost().MatchString(entry):
		if page, ok := e.fromPage(n.Hints[originHint], entry); ok {
			return page
		}
	}
	if s.is("windowless") {
		e.open = Target{}
	}
	return e
}

// identity returns an app's name or id, unless it says nothing of who the app is.
func identity(name string) string {
	name = text.Cut(oneLine(name), MaxName)
	switch key := strings.ToLower(strings.TrimRight(name, "0123456789")); {
	case strings.HasPrefix(name, "/"), key == "electron", key == "libnotify", strings.HasPrefix(key, "xdg-desktop-portal"):
		return ""
	}
	return name
}

func identify(app, entry string) (s sender, isKnown bool) {
	byApp, appKnown := known().app(app)
	byEntry, entryKnown := known().app(entry)
	switch {
	case appKnown && !byEntry.is("protected"):
		return byApp, true
	case entryKnown:
		return byEntry, true
	case app == "" && entry == "":
		return known().bySource[Unknown], false
	}
	s = stranger(cmp.Or(strings.TrimSuffix(entry, ".desktop"), app))
	s.name = cmp.Or(app, Name(s.source))
	return s, false
}

var (
	originLink = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\s*<a href=["'](https?://[^"'/]+)/?["']>([^<]*)</a>[ \t]*(?:\r?\n|<br ?/?>|$)`)
	})
	bareHost = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:https?://)?((?:[\pL\d-]+\.)+[\pL\d-]{2,}|localhost|\d+\.\d+\.\d+\.\d+|\[::1\])(:\d+)?/?$`)
	})
	// Chromium names a web app's window after its address.
	webAppHost = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:chrome|chromium|brave|msedge|vivaldi)-(?:([\w.-]+?)__.*|[a-p]{32})-[\w ]+$`)
	})
)

// hostOf returns the host and port in s, if s is nothing but a site's address.
func hostOf(s string) string {
	m := bareHost().FindStringSubmatch(strings.ToLower(strings.TrimSpace(s)))
	if m == nil {
		return ""
	}
	return m[1] + strings.TrimSuffix(m[2], ":443")
}

// fromPage reads the origin that Chromium puts in a hint, or at the top of the
// body. It escapes what the page wrote, so a page cannot claim another's.
func (e envelope) fromPage(hint, entry string) (envelope, bool) {
	browser := e.is("chromium") || webAppHost().MatchString(entry)
	first, rest, parted := strings.Cut(strings.ReplaceAll(e.body, "\r\n", "\n"), "\n\n")
	origin := ""
	if m := originLink().FindStringSubmatch(e.body); m != nil && (browser || parted && hostOf(m[2]) != "") {
		origin, e.body = m[1], e.body[len(m[0]):]
	} else if browser && hostOf(hint) != "" {
		origin = hint
		if hostOf(first) == hostOf(hint) {
			e.body = rest
		}
	} else if host := hostOf(first); host != "" && (browser && (parted || known().site(host).source != host) || known().site(host).is("protected")) {
		origin, e.body = first, rest
	} else if m := webAppHost().FindStringSubmatch(entry); m != nil {
		origin = m[1]
	}
	host := hostOf(origin)
	if host == "" {
		// An address on the local network may have a single label.
		u, err := url.Parse(origin)
		if err != nil || u.Host == "" {
			return e, false
		}
		host = strings.ToLower(u.Host)
	}
	e.sender, e.open, e.remote = known().site(host), Target{}, !isLocal(host)
	switch {
	case isLocal(host) && !strings.HasPrefix(origin, "https:"):
		e.open.URL = "http://" + host + "/"
	case !strings.HasPrefix(origin, "http:"):
		e.open.URL = "https://" + host + "/"
	}
	return e, true
}

// fromPhone reads what KDE Connect relays: the phone's app is in a hint, or
// else it is the summary, and the body is "title: text".
func (e envelope) fromPhone(hints map[string]string) envelope {
	app := oneLine(unescape(hints[phoneAppHint]))
	e.title = unescape(e.title)
	if app == "" {
		if s, _ := known().app(e.title); e.title == "" || e.title == hints[originHint] || s.is("phone") {
			return e // KDE Connect's own news
		}
		app, e.title = e.title, ""
		if title, body, ok := strings.Cut(e.body, ": "); ok && !strings.Contains(title, "\n") {
			e.title, e.body = oneLine(plain(title)), body
		}
	}
	var ok bool
	if e.sender, ok = known().byName[phrase.Key("phone "+app)]; !ok {
		if e.sender, ok = known().app(app); !ok || e.kind() == System {
			e.sender = stranger(app)
		}
	}
	e.open, e.remote = Target{}, true
	return e
}

// agentIn returns the coding agent that speaks through a terminal, or else the terminal.
func agentIn(e envelope) sender {
	for _, said := range []string{e.title, e.body} {
		name, _, _ := strings.Cut(said, ": ")
		name, _, _ = strings.Cut(name, " - ")
		if s := known().byName[phrase.Key(text.Cut(name, MaxName))]; s.kind() == Agent {
			return s
		}
		for source, starts := range map[string][]string{
			"claude-code": {"Claude Code ", "Claude is waiting", "Claude needs your"},
			"codex":       {"Codex wants to", "Approval requested", "Plan mode prompt:", "Question requested", "Questions requested", "Agent turn complete"},
		} {
			for _, start := range starts {
				if strings.HasPrefix(said, start) {
					return known().bySource[source]
				}
			}
		}
	}
	return e.sender
}
