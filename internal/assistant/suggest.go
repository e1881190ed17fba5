package assistant

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"otomo/internal/api"
	"otomo/internal/desktop/apps"
	"otomo/internal/desktop/omarchy"
	"otomo/internal/sys/text"
)

// perKind keeps the list short enough to take in at a glance.
const perKind = 5

// A Suggester finds what a question may be after, with no model.
type Suggester struct {
	Omarchy *omarchy.Omarchy
	Apps    *apps.Catalog
}

// Suggest returns the matching themes, apps and commands. It leaves out a kind that cannot be read.
func (s *Suggester) Suggest(ctx context.Context, question string) []api.Suggestion {
	question = text.Line(question, 300)
	words := strings.FieldsFunc(strings.ToLower(question), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	if len(words) == 0 {
		return []api.Suggestion{}
	}
	return append([]api.Suggestion{}, slices.Concat(s.themes(words), s.apps(words), s.commands(ctx, question))...)
}

// themes offers those that are named, or else all of a shade that is asked for.
func (s *Suggester) themes(words []string) []api.Suggestion {
	all, _ := s.Omarchy.Themes()
	aboutThemes := mentions(words, "theme") || mentions(words, "mode")
	var named, shaded []api.Suggestion
	for _, theme := range all {
		shade := map[bool]string{true: "light", false: "dark"}[theme.Light]
		match := suggestion("theme", theme.Title, shade, "omarchy_theme", map[string]string{"action": "set", "name": theme.Name})
		parts := strings.Split(theme.Name, "-")
		missing := slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return mentions(words, part) })
		switch {
		case len(missing) == 0:
			named = slices.Insert(named, 0, match)
		case len(missing) < len(parts) && (aboutThemes || len(words) == 1):
			named = append(named, match)
		case aboutThemes && slices.Contains(words, shade):
			shaded = append(shaded, match)
		}
	}
	found := slices.Concat(named, shaded)
	return found[:min(len(found), perKind)]
}

// mentions forgives one typo in a word that is long enough to tell.
func mentions(words []string, want string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		return word == want || len(want) >= 5 && len(word) >= 5 && word[0] == want[0] && text.Distance(word, want) == 1
	})
}

// apps looks for the whole question, and then for each word, as in "please open spotify".
func (s *Suggester) apps(words []string) (found []api.Suggestion) {
	index := s.Apps.Now()
	var matches []*apps.App
	for _, m := range index.Search(strings.Join(words, " "), perKind) {
		matches = append(matches, m.App)
	}
	for _, word := range words {
		if role, ok := apps.ParseRole(word); ok {
			matches = append(matches, index.Default(role))
		}
		matches = append(matches, index.Lookup(word))
	}
	for i, app := range matches {
		if app != nil && !slices.Contains(matches[:i], app) && len(found) < perKind {
			found = append(found, suggestion("app", app.Name, app.About, "launch_app", map[string]string{"app": app.ID}))
		}
	}
	return found
}

func (s *Suggester) commands(ctx context.Context, question string) (found []api.Suggestion) {
	registry, err := s.Omarchy.Registry(ctx)
	if err != nil {
		return nil
	}
	for _, command := range registry.Search(question, perKind, false) {
		match := suggestion("command", command.Route, command.Summary, "omarchy_run", map[string]string{"route": command.Route})
		match.Usage = command.Args
		found = append(found, match)
	}
	return found
}

func suggestion(kind, title, detail, tool string, args map[string]string) api.Suggestion {
	encoded, _ := json.Marshal(args) // of strings only
	return api.Suggestion{Kind: kind, Title: text.Line(title, 100), Detail: text.Line(detail, 200), Tool: tool, Args: encoded}
}
