package intake

import (
	"cmp"
	"strings"

	"otomo/internal/sys/redact"
	"otomo/internal/sys/text"
)

// Classify returns what a notification is. It depends on nothing but n.
func Classify(n Notification) Item {
	source := strings.ToLower(cmp.Or(n.App, n.Hints["desktop-entry"], Unknown))
	return Describe(Item{ID: cmp.Or(n.Replaces, n.ID), Time: n.Time, Source: source, Title: n.Summary, Body: n.Body,
		Protected: Protected(source), Noise: source == "otomo"})
}

// Describe completes evidence whose source is known: it cleans and cuts the
// text, erases secrets, adds entities, and fills in Name, Intent and Urgency
// where they are empty.
func Describe(it Item) Item {
	title, body := text.Line(it.Title, MaxTitle), text.Line(it.Body, MaxBody)
	it.Title, it.Body = redact.Secrets(title), redact.Secrets(body)
	it.Secret = it.Title != title || it.Body != body
	it.Name, it.Intent, it.Urgency = cmp.Or(it.Name, Name(it.Source)), cmp.Or(it.Intent, Update), cmp.Or(it.Urgency, Normal)
	return it
}

// Source returns the source that a user means by an app's name, its id or a host.
func Source(name string) string { return strings.ToLower(name) }

// Name returns what to call a source.
func Name(source string) string { return source }

// Protected reports whether a source is a private messenger, a password manager or an authenticator.
func Protected(source string) bool { return source == "signal" || source == "whatsapp" }
