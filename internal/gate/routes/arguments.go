package routes

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"otomo/internal/desktop/omarchy"
	"otomo/internal/gate"
)

// followCommands treats each word of a call that can run anything as the start
// of a command, so that wrapping one escapes neither a deny rule nor its effect.
func (v *Verdict) followCommands(registry *omarchy.Registry, args []string) {
	const window = 12 // more words than any deny rule has
	if v.Effect != gate.RunsAnything && v.Effect != gate.Unknown {
		return
	}
	words := omarchy.Words(strings.Join(args, " "))
	for i, word := range words {
		program, rest := filepath.Base(word), words[i+1:min(len(words), i+window)]
		if omarchy.Escalates(word) {
			v.raise(gate.Root, "it would run "+program)
		}
		// A deny rule may leave out "omarchy", so this covers other programs too.
		v.Spellings = append(v.Spellings, "omarchy "+program+" "+strings.Join(rest, " "))
		c, args := registry.Binary(program), rest
		if program == "omarchy" {
			call := registry.Resolve(rest)
			c, args = call.Command, call.Args
		} else if c == nil && strings.Contains(word, ".") {
			// The menu's entries are named like routes: "system.reboot".
			c = registry.Binary("omarchy-" + strings.ReplaceAll(word, ".", "-"))
		}
		if c == nil {
			continue
		}
		_, rules, reviewed := lookUp(c, args)
		inner, _ := firstFit(rules, reviewed)
		v.Spellings = append(append(v.Spellings, spellings(c, args)...), inner.as...)
		v.Types = v.Types || inner.types
		if c.RequiresSudo {
			v.raise(gate.Root, "it would run "+c.Route)
		}
		v.raise(inner.effect, "it would run "+c.Route)
	}
}

// possiblePaths returns every path that a script might make of its arguments.
func possiblePaths(at Place, args []string) []string {
	var found []string
	for _, arg := range args {
		candidates := []string{arg}
		for _, word := range omarchy.Words(arg) {
			if strings.Contains(word, "/") {
				candidates = append(append(candidates, word), strings.Split(word, ":")...)
			}
		}
		for _, candidate := range candidates {
			found = append(found, readings(at, candidate)...)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func readings(at Place, word string) []string {
	const maxPath = 4096
	if word == "" || len(word) > maxPath || strings.ContainsAny(word, "\n\x00") {
		return nil
	}
	if u, err := url.Parse(word); err == nil && u.Scheme == "file" {
		word = u.Path
	}
	for _, home := range []string{"~/", "$HOME/"} {
		if rest, ok := strings.CutPrefix(word, home); ok {
			word = at.Home + "/" + rest
		}
	}
	// Not cleaned: ".." after a link leads elsewhere than it seems to.
	all := []string{at.Dir + "/" + word}
	if filepath.IsAbs(word) {
		// ${HOME}/x was split at its brace.
		all = []string{word, at.Home + word}
	}
	// Scripts append names to folders of their own, from which ".." climbs to any of these.
	if tail := filepath.Clean("/" + word); strings.Contains(word, "../") {
		all = append(all, tail)
		for _, dir := range []string{"", "/.config", "/.config/omarchy", "/.local", "/.local/share", "/.local/state"} {
			all = append(all, at.Home+dir+tail)
		}
	}
	return all
}
