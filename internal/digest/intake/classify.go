package intake

import (
	"cmp"
	"slices"
	"strings"

	"otomo/internal/sys/redact"
	"otomo/internal/sys/text"
)

// Classify returns what a notification is. It depends on nothing but n.
func Classify(n Notification) Item {
	n.Summary, n.Body = text.Cut(n.Summary, maxText), text.Cut(n.Body, maxText)
	e := unwrap(n)
	it := Item{
		ID: cmp.Or(n.Replaces, n.ID), Time: n.Time,
		Source: e.source, Name: e.name, Untold: e.is("untold"), Protected: e.is("protected"), Kind: kindOf(e, n.Hints["category"]),
		Title: e.title, Body: plain(e.body), Open: e.open, Remote: e.remote,
	}
	it.eraseSecrets()
	switch it.Kind {
	case Chat:
		readChat(&it, strings.HasPrefix(e.body, "<b>") && strings.Contains(e.body, "</b>\n"))
	case Mail:
		readMail(&it)
	}
	// A browser that hides the site may be showing a chat, whose messages share a tag.
	if it.Kind == Chat || it.Kind == Mail || it.Untold && it.Source != Unknown {
		it.ID = n.ID
	}
	switch strings.ToLower(n.Hints["urgency"]) {
	case "0", "0.0", "low":
		it.Urgency = Low
	case "2", "2.0", "critical":
		// Browsers mark as critical whatever a page wants kept on the screen.
		if !e.remote && !it.Untold && it.Kind != Chat && it.Kind != Mail {
			it.Urgency = Critical
		}
	}
	if strings.HasSuffix(n.Hints["category"], ".error") {
		it.Intent = Failure
	}
	r := it.understand()
	it.Noise, it.Open.URL = isNoise(it, e, n.Hints, r), it.page()
	return it
}

// Describe completes evidence whose source is known: it cleans and cuts the
// text, erases secrets, adds entities, and fills in Name, Intent and Urgency
// where they are empty.
func Describe(it Item) Item {
	it.Name = cmp.Or(it.Name, Name(it.Source))
	it.Title, it.Body = oneLine(text.Cut(it.Title, maxText)), visible(text.Cut(it.Body, maxText))
	it.eraseSecrets()
	it.understand()
	return it
}

// players are parts of the names and ids of music players.
var players = []string{"music", "player", "amberol", "shortwave", "tauon", "clementine", "quodlibet", "deadbeef", "cmus", "feishin", "supersonic", "gapless", "celluloid", "mpris"}

func kindOf(e envelope, category string) Kind {
	class, _, _ := strings.Cut(category, ".")
	id := strings.ToLower(e.source)
	switch {
	case e.kind() != "":
		return e.kind()
	case category == "im" || category == "im.received":
		return Chat
	case class == "email":
		return Mail
	case strings.Contains(category, "music") || class == "mpd":
		return Media
	case e.remote || e.is("untold"):
		return ""
	case slices.ContainsFunc(players, func(name string) bool { return strings.Contains(id, name) }):
		return Media
	case strings.Contains(id, "calendar") || strings.Contains(id, "alarm-notify") || strings.Contains(id, "korganizer"):
		return Calendar
	}
	return System
}

// eraseSecrets comes before the text is taken apart or cut, which could hide what a secret is.
func (it *Item) eraseSecrets() {
	title, body := redact.Message(it.Title, it.Body)
	if it.Kind == Chat && title != it.Title {
		title, _ = redact.Message(it.Title, "") // it names the sender, who may be a number
	}
	it.Secret = it.Secret || title != it.Title || body != it.Body
	it.Title, it.Body = title, body
}

// understand cuts the text to size, and fills in what follows from it.
func (it *Item) understand() reading {
	it.Title, it.Body = text.Line(it.Title, MaxTitle), text.Cut(strings.TrimSpace(it.Body), MaxBody)
	it.Conversation, it.Sender = text.Line(it.Conversation, MaxName), text.Line(it.Sender, MaxName)
	said := it.Title + "\n" + it.Body
	if it.Conversation != "" {
		said = it.Body // the title only names the chat
	}
	r := read(said)
	it.Intent, it.Urgency = cmp.Or(it.Intent, r.intent(it.Kind)), cmp.Or(it.Urgency, Normal)
	it.Suspect = it.Suspect || r.suspect(it.Kind)
	it.Entities = r.entities(*it)
	return r
}
