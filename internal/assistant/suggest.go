package assistant

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/shell"

	"otomo/internal/api"
	"otomo/internal/desktop/apps"
	"otomo/internal/desktop/hypr"
	"otomo/internal/desktop/omarchy"
	"otomo/internal/desktop/screen"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
)

const (
	// perKind keeps the list short enough to take in at a glance.
	perKind = 5
	// maxTypedWords is where a search turns into a sentence.
	maxTypedWords = 5
)

// A Suggester finds what a question may be after, with no model.
type Suggester struct {
	Omarchy *omarchy.Omarchy
	Apps    *apps.Catalog
	Hypr    *hypr.Client
}

// Suggest returns the matching windows, themes, apps and commands. It leaves out a kind that cannot be read.
func (s *Suggester) Suggest(ctx context.Context, question string) []api.Suggestion {
	question = text.Line(question, 300)
	words := wordsOf(question)
	if len(words) == 0 {
		return []api.Suggestion{}
	}
	return append([]api.Suggestion{}, slices.Concat(s.windows(ctx, words), s.themes(words), s.apps(words), s.commands(ctx, question))...)
}

// AsTyped is [Suggester.Suggest] for text that is still being typed. It keeps
// quiet for what reads as a question, and takes a whole command at its word.
func (s *Suggester) AsTyped(ctx context.Context, typed string) []api.Suggestion {
	if whole, ok := s.wholeCommand(ctx, typed); ok {
		return []api.Suggestion{whole}
	}
	words := wordsOf(text.Cut(typed, 300))
	if len(words) == 0 || len(words) > maxTypedWords || len(typed) < 2 || strings.ContainsAny(typed, "?？\n") {
		return nil
	}
	switch words[0] {
	case "what", "why", "how", "who", "when", "where", "which", "is", "are", "can", "does", "explain", "write", "tell":
		return nil
	}
	return s.Suggest(ctx, typed)
}

func wordsOf(s string) []string {
	return strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
}

// wholeCommand reads "omarchy ROUTE ARGS" as a shell would, short of variables.
// A route that takes arguments needs them, or else a final space to say "none".
func (s *Suggester) wholeCommand(ctx context.Context, typed string) (_ api.Suggestion, ok bool) {
	if !strings.HasPrefix(typed, "omarchy ") || len(typed) > 1000 || strings.ContainsAny(typed, "$\n") {
		return api.Suggestion{}, false
	}
	words, err := shell.Fields(typed, func(name string) string { return map[string]string{"HOME": os.Getenv("HOME")}[name] })
	registry, missing := s.Omarchy.Registry(ctx)
	if err != nil || missing != nil {
		return api.Suggestion{}, false
	}
	call := registry.Resolve(words[1:])
	if call.Command == nil || call.Help || len(call.Args) == 0 && !strings.HasSuffix(typed, " ") {
		return api.Suggestion{}, false
	}
	match := suggestion("command", proc.Quote(slices.Concat(strings.Fields(call.Command.Route), call.Args)...), cmp.Or(call.Command.Args, call.Command.Summary),
		"omarchy_run", map[string]any{"route": call.Command.Route, "args": append([]string{}, call.Args...)})
	if call.Incomplete {
		match.Usage = call.Command.Args
	}
	return match, true
}

// windows offers those whose app or title has a word that starts with each word typed.
func (s *Suggester) windows(ctx context.Context, words []string) (found []api.Suggestion) {
	words = slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		return slices.Contains([]string{"focus", "go", "switch", "to", "the", "window"}, word)
	})
	open, _ := s.Hypr.Windows(ctx)
	slices.SortStableFunc(open, func(a, b hypr.Window) int { return cmp.Compare(a.Recency, b.Recency) })
	index := s.Apps.Now()
	for _, w := range open {
		name := w.Class
		if app := index.Owner(w.Class); app != nil {
			name = app.Name
		}
		if screen.SecretApp(w.Class) || screen.SecretTitle(w.Title) {
			w.Title = ""
		}
		has := wordsOf(name + " " + w.Class + " " + w.Title)
		lacks := func(word string) bool {
			return !slices.ContainsFunc(has, func(own string) bool { return strings.HasPrefix(own, word) })
		}
		if len(words) > 0 && len(found) < perKind && !slices.ContainsFunc(words, lacks) {
			found = append(found, suggestion("window", name, w.Title, "window", map[string]any{"action": "focus", "window": w.Address}))
		}
	}
	return found
}

// themes offers those that are named, or else all of a shade that is asked for.
func (s *Suggester) themes(words []string) []api.Suggestion {
	all, _ := s.Omarchy.Themes()
	aboutThemes := mentions(words, "theme") || mentions(words, "mode")
	var named, shaded []api.Suggestion
	for _, theme := range all {
		shade := map[bool]string{true: "light", false: "dark"}[theme.Light]
		match := suggestion("theme", theme.Title, shade, "omarchy_theme", map[string]any{"action": "set", "name": theme.Name})
		parts := strings.Split(theme.Name, "-")
		missing := slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return mentions(words, part) })
		switch {
		case len(missing) == 0:
			named = slices.Insert(named, 0, match)
		case len(missing) < len(parts) && (aboutThemes || len(words) == 1):
			named = append(named, match)
		case len(words) == 1 && len(words[0]) >= 3 && strings.HasPrefix(theme.Name, words[0]):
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
			found = append(found, suggestion("app", app.Name, app.About, "launch_app", map[string]any{"app": app.ID}))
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
		match := suggestion("command", command.Route, command.Summary, "omarchy_run", map[string]any{"route": command.Route})
		match.Usage = command.Args
		found = append(found, match)
	}
	return found
}

func suggestion(kind, title, detail, tool string, args map[string]any) api.Suggestion {
	encoded, _ := json.Marshal(args) // of strings only
	return api.Suggestion{Kind: kind, Title: text.Line(title, 100), Detail: text.Line(detail, 200), Tool: tool, Args: encoded}
}
