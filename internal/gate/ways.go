package gate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/net/publicsuffix"

	"otomo/internal/sys/phrase"
	"otomo/internal/sys/redact"
	"otomo/internal/sys/web"
)

// A Query is text for a search service that the user chose. Whoever planted an
// order cannot read it there, unless the service can be made to pass it on.
type Query struct {
	Text string
	// Service is its name, and what a grant covers.
	Service string
	// Obeys marks a service that is itself an agent, and may do as the text says.
	Obeys bool
}

// Found records that a search returned some addresses, which the caller may then
// visit for the rest of its conversation. Only their digests are kept.
func (g *Gate) Found(ctx context.Context, c *Caller, found []*url.URL) error {
	return g.db.Write(ctx, func(tx *sql.Tx) error {
		for _, u := range found {
			for _, name := range []string{web.Essence(u), web.Site(u)} {
				if _, err := tx.Exec(`REPLACE INTO found VALUES (?, ?, ?)`, c.within(), digestOf(name), time.Now().UnixMilli()); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// Given reports whether an address came from the user or a search. Then no model
// composed it, and it holds nothing that a model has read.
func (g *Gate) Given(c *Caller, u *url.URL) bool {
	return web.Mentions(c.Said, u) || g.wasFound(c, web.Essence(u))
}

func (g *Gate) wasFound(c *Caller, name string) (found bool) {
	err := g.db.QueryRow(`SELECT EXISTS (SELECT 1 FROM found WHERE within = ? AND digest = ?)`, c.within(), digestOf(name)).Scan(&found)
	return err == nil && found
}

func (c *Caller) within() string { return cmp.Or(c.Conversation, c.Turn) }

func digestOf(name string) []byte {
	sum := sha256.Sum256([]byte(name))
	return sum[:]
}

// tainted reports whether the caller may be following orders that are not the user's.
func (c *Caller) tainted() bool { return c.Outside || c.Exposed.Load() }

// judgeQuery returns why a query needs approval, or "", and what a grant would
// cover. A window's title can hold an order too, so it does not wait for a taint.
func (g *Gate) judgeQuery(c *Caller, q *Query) (reason string, scope *Scope) {
	said := strings.ToLower(c.Said)
	if redact.Secrets(q.Text) != q.Text && !strings.Contains(c.Said, q.Text) {
		return "the query seems to hold a secret", nil
	}
	for word := range strings.FieldsSeq(q.Text) {
		bare := strings.ToLower(strings.Trim(word, `"'()[]<>,.;:?`))
		bare = strings.TrimPrefix(strings.TrimPrefix(bare, "-"), "site:")
		switch {
		case strings.Contains(said, bare):
		case namesAddress(bare) && (strings.ContainsAny(bare, "/?#") || !g.wasFound(c, strings.TrimPrefix(bare, "www."))):
			return "the query names an address that you did not give", nil
		case isEncoded(bare):
			return "the query seems to hold encoded data", nil
		}
	}
	if q.Obeys && !isMadeOf(q.Text, c.Said) {
		return q.Service + " may act on these words, and they are not all yours", &Scope{Key: "query:" + q.Service, Words: "put questions to " + q.Service}
	}
	return "", nil
}

// namesAddress tells "example.com" and "a.b/c" from "node.js" and "1.2.3".
func namesAddress(word string) bool {
	inName := func(r rune) bool { return r == '.' || r == '-' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	for name := range strings.FieldsFuncSeq(word, func(r rune) bool { return !inName(r) }) {
		name = strings.Trim(name, ".")
		dot := strings.LastIndex(name, ".")
		if dot < 0 {
			continue
		}
		_, isDomain := publicsuffix.PublicSuffix(name[dot+1:])
		if _, err := netip.ParseAddr(name); err == nil || isDomain || strings.Contains(word, name+"/") && unicode.IsLetter(rune(name[dot+1])) {
			return true
		}
	}
	return strings.Contains(word, "://")
}

func isEncoded(word string) bool {
	const longestName = 31
	return slices.ContainsFunc(phrase.Split(word), func(w phrase.Word) bool {
		return len(w.Text) > longestName && strings.ContainsAny(w.Text, "0123456789")
	})
}

func isMadeOf(s, source string) bool {
	known := map[string]bool{}
	for _, w := range phrase.Split(source) {
		known[w.Text] = true
	}
	return !slices.ContainsFunc(phrase.Split(s), func(w phrase.Word) bool { return !known[w.Text] })
}
