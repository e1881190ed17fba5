package model

import (
	"slices"
	"strings"
)

// perProvider keeps one provider's hundreds of models from burying the others'.
const perProvider = 6

// Shortlist returns what a picker shows before anything is typed: the models that
// were used, in the order given, and then the first few of each provider.
func Shortlist(all, used []string) []string {
	short, taken := []string{}, map[string]int{}
	for _, name := range used {
		if slices.Contains(all, name) && !slices.Contains(short, name) {
			short = append(short, name)
		}
	}
	for _, name := range all {
		provider, _, _ := strings.Cut(name, "/")
		if taken[provider]++; taken[provider] <= perProvider && !slices.Contains(short, name) {
			short = append(short, name)
		}
	}
	return short
}
