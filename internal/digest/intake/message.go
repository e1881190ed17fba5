package intake

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"otomo/internal/sys/phrase"
)

var (
	slackTitle = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:(?:\[[^]]*\] )?(?:New (?:message|thread message|reply)|Neue Nachricht|Nouveau message|Nuevo mensaje|Nova mensagem|Nuovo messaggio|Новое сообщение)|\[[^]]*\]) ` +
			`(?:from|in|von|de|dans|en|em|da|от|в) (.+)$|^(.+?) ?(?:さん)?(?:からの|の)(?:新しい|新着)メッセージ$|^\[[^]]*\] (.+)$`)
	})
	inRoom = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.+?) \((#[^,]+|[^()]+)(?:, .*)?\)$`) })
	inbox  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^.* (?:received|has) (\d+) new messages?$`) })
)

// readChat finds a message's conversation and sender. named is set if the body starts with a name in bold.
func readChat(it *Item, named bool) {
	if namesNoOne(it) {
		return
	}
	it.Conversation, it.Sender = it.Title, it.Title
	prefixed := it.Source != "discord" && it.Source != "google-messages"
	if m := slackTitle().FindStringSubmatch(it.Title); m != nil && it.Source == "slack" {
		it.Conversation = m[1] + m[2] + m[3]
		it.Sender, prefixed = it.Conversation, !strings.Contains(it.Title, "from "+it.Conversation)
	}
	name, rest, _ := strings.Cut(it.Body, "\n")
	if m := inRoom().FindStringSubmatch(it.Title); named && rest != "" {
		it.Sender, it.Body = name, rest
	} else if m != nil && (m[2][0] == '#' || it.Source == "discord" || it.Source == "element" || it.Source == "telegram") {
		it.Sender, it.Conversation = m[1], m[2]
	} else if sender, group, ok := strings.Cut(it.Title, " in "); ok && it.Source == "signal" && !it.Remote {
		it.Sender, it.Conversation = sender, group
	} else if name, rest, ok := strings.Cut(it.Body, ": "); ok && prefixed && isName(name, strings.HasPrefix(it.Conversation, "#")) {
		it.Sender, it.Body = strings.TrimPrefix(name, "@"), rest
	}
}

// namesNoOne reports whether a title is the app's name or "New message", as when previews are off.
func namesNoOne(it *Item) bool {
	if s, ok := known().edition(phrase.Key(it.Title)); ok && s.source == it.Source {
		// Telegram writes to its users under its own name.
		return it.Title != "Telegram" || it.Body == "" || read(it.Body).has("unread")
	}
	r := read(it.Title)
	others := len(r.words)
	for _, m := range r.matches {
		if m.Tag == "unread" {
			others -= m.To - m.From
		}
	}
	return it.Title == "" || r.has("unread") && (others == 0 || others == 1 && r.words[0].IsNumber())
}

// isName tells "Ada Byron: hello" from "one more thing: hello". In a channel, any short text is a name.
func isName(s string, inChannel bool) bool {
	words := strings.Fields(s)
	if len(words) == 0 || len(words) > 4 || utf8.RuneCountInString(s) > 40 || strings.ContainsAny(s, "\n?!,[") {
		return false
	}
	first, _ := utf8.DecodeRuneInString(words[0])
	last, _ := utf8.DecodeRuneInString(words[len(words)-1])
	return inChannel || !unicode.IsLower(first) && !unicode.IsLower(last) && len(read(s).matches) == 0
}

// readMail makes the title the mail's subject.
func readMail(it *Item) {
	subject, preview, _ := strings.Cut(it.Body, "\n")
	if subject == "" {
		return
	}
	if m := inbox().FindStringSubmatch(it.Title); m != nil || it.Source == "thunderbird" && strings.Contains(it.Title, "@") {
		if i := strings.LastIndex(subject, " from "); i > 0 {
			subject, it.Sender = subject[:i], subject[i+len(" from "):]
		}
		if m != nil {
			total, _ := strconv.Atoi(m[1])
			it.Others = max(0, total-1)
		}
	} else if it.Source == "thunderbird" {
		return // a reminder, or the like
	} else if !read(it.Title).has("unread") {
		it.Sender = it.Title
	}
	it.Title, it.Body = subject, preview
}
