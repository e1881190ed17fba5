package redact

import (
	"slices"
	"strings"

	"otomo/internal/sys/phrase"
)

// findLinks finds the links that sign their holder in.
func (m *message) findLinks() {
	links := phrase.Links(m.text)
	for _, at := range links {
		for i := m.wordAt(at[0]); i < len(m.words) && m.words[i].Start < at[1]; i++ {
			m.inLink[i] = true
		}
	}
	invited := slices.ContainsFunc(m.cues, func(c phrase.Match) bool {
		return !m.inLink[c.From] && (c.Tag == "signin" || c.Tag == "otp" || c.Tag == "password")
	})
	for _, at := range links {
		if signsIn(m.text[at[0]:at[1]], invited) {
			m.secrets = append(m.secrets, span{at[0], at[1]})
		}
	}
}

// signsIn judges one link. It is invited if the text around it speaks of signing in.
func signsIn(link string, invited bool) bool {
	if _, rest, ok := strings.Cut(link, "://"); ok {
		link = rest
	}
	start := strings.IndexAny(link, "/?#")
	if start < 0 {
		return false
	}
	host, _, _ := strings.Cut(link[:start], ".")
	named, public, hasKey := namesSignIn(host), false, false
	for piece := range strings.FieldsFuncSeq(link[start:], func(r rune) bool { return strings.ContainsRune("/?#&;", r) }) {
		name, value, isPair := strings.Cut(piece, "=")
		name = strings.ToLower(name)
		switch {
		case isPair && len(value) >= 4 && namesSecret(name):
			return true
		case isPair && strings.HasPrefix(name, "utm_"):
		case isPair:
			hasKey = hasKey || opaque(value, 8) || name == "code" || name == "key"
			named = named || (name == "code" || name == "key") && opaque(value, 8)
		default:
			hasKey = hasKey || opaque(piece, 6) && (named || !isSlug(piece))
			named = named || namesSignIn(name)
			public = public || slices.Contains([]string{"commit", "commits", "blob", "tree", "pull", "compare", "issues", "merge_requests", "document", "spreadsheets", "watch"}, name)
		}
	}
	// Chat webhooks are passwords in the form of a link.
	return hasKey && !public && (named || invited || host == "hooks")
}

// isSlug reports whether a piece of a path is an article's title, with or without an id after it.
func isSlug(piece string) bool {
	words := 0
	for word := range strings.SplitSeq(piece, "-") {
		if len(word) > 1 && mixOf(word).lower == len(word) && strings.Trim(word, "abcdef") != "" {
			words++
		}
	}
	return words >= 3
}

func namesSecret(parameter string) bool {
	for _, end := range []string{"token", "secret", "password", "passcode", "pwd", "otp", "signature", "apikey", "api_key", "oobcode", "jwt"} {
		if strings.HasSuffix(parameter, end) {
			return true
		}
	}
	return parameter == "sig" || parameter == "auth" || parameter == "magic" || parameter == "token_hash"
}

func namesSignIn(segment string) bool {
	segment = strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(segment), "-", ""), "_", "")
	for _, start := range []string{"login", "signin", "magic", "verif", "reset", "confirm", "activat", "password", "recover", "oauth", "authenticate", "authorize", "webhook", "session", "token"} {
		// A longer segment is the title of an article.
		if strings.HasPrefix(segment, start) && len(segment) <= len(start)+10 {
			return true
		}
	}
	return segment == "auth" || segment == "sso" || segment == "otp"
}
