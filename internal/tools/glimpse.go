package tools

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"otomo/internal/gate"
)

type glimpseKey struct{}

// Glimpsing returns a context for calls whose model was shown outside text that no
// tool returned, such as a window's title. That comes with nearly every question, so
// it exposes a caller only once an address or a fact to save is made of its words.
func Glimpsing(ctx context.Context, outside string) context.Context {
	return context.WithValue(ctx, glimpseKey{}, outside)
}

// echoes reports whether an action repeats words of the glimpse that the user did not say.
func echoes(ctx context.Context, c *gate.Caller, a gate.Action) bool {
	outside, _ := ctx.Value(glimpseKey{}).(string)
	if outside == "" || a.Opens == nil && !a.Remembers {
		return false
	}
	glimpsed, said := words(outside), words(c.Said)
	borrowed := func(s string, shortest int) int {
		return len(slices.DeleteFunc(words(s), func(word string) bool {
			return len(word) < shortest || !slices.Contains(glimpsed, word) || slices.Contains(said, word)
		}))
	}
	if a.Opens != nil {
		host := strings.TrimPrefix(a.Opens.Hostname(), "www.")
		return borrowed(host[:max(strings.LastIndex(host, "."), 0)], 1) > 0
	}
	return borrowed(a.Detail, 4) > 1 // one word may be chance
}

// words returns the distinct words of s, in lower case.
func words(s string) []string {
	all := strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	slices.Sort(all)
	return slices.Compact(all)
}
