package omarchy

import (
	"slices"
	"strings"

	"otomo/internal/sys/text"
)

// maxName is the longest name that a file can have, and so the longest route.
const maxName = 255

// A Call is what the router makes of its arguments.
type Call struct {
	// Command is nil if the words name none.
	Command *Command
	Args    []string
	// Help and Incomplete each say that the router would print usage and start
	// nothing: because it was asked to, or because required arguments are absent.
	Help, Incomplete bool
}

// Resolve reads the words after "omarchy" as the router does: the longest run
// of them that names a file, and failing that the longest that names a route.
func (r *Registry) Resolve(words []string) Call {
	if len(words) == 0 || isHelp(words[0]) || words[0] == "commands" {
		return Call{Help: true}
	}
	c, used := longest(r.byBinary, "omarchy-", "-", words)
	if c == nil {
		if (len(words) == 1 || isHelp(words[1])) && r.hasChildren(words[0]) {
			return Call{Help: len(words) > 1, Incomplete: len(words) == 1}
		}
		if c, used = longest(r.byRoute, "omarchy ", " ", words); c == nil {
			return Call{}
		}
	}
	args := words[used:]
	return Call{Command: c, Args: args, Help: len(args) > 0 && isHelp(args[0]), Incomplete: len(args) == 0 && needsArgs(c.Args)}
}

func longest(names map[string]*Command, prefix, separator string, words []string) (found *Command, used int) {
	name := prefix
	for i, word := range words {
		if name != prefix { // so empty words at the start vanish, as in the router
			name += separator
		}
		if len(name)+len(word) > maxName {
			break
		}
		name += word
		if c := names[name]; c != nil {
			found, used = c, i+1
		}
	}
	return found, used
}

func (r *Registry) hasChildren(group string) bool {
	prefix := "omarchy-" + group + "-"
	return slices.ContainsFunc(r.Commands, func(c *Command) bool { return strings.HasPrefix(c.Binary, prefix) })
}

func isHelp(word string) bool { return word == "--help" || word == "-h" }

// needsArgs reports whether usage text has anything outside square brackets.
func needsArgs(usage string) bool {
	depth := 0
	for _, r := range usage {
		switch {
		case r == '[':
			depth++
		case r == ']' && depth > 0:
			depth--
		case depth == 0 && r != ' ':
			return true
		}
	}
	return depth > 0
}

// Suggest returns the routes that words may have meant: those that they begin,
// or else the nearest in spelling and in meaning.
func (r *Registry) Suggest(words []string) []string {
	const most = 20
	query := text.Cut(strings.Join(slices.DeleteFunc(slices.Clone(words), isHelp), " "), maxName)
	var all, begun []string
	for _, c := range r.Commands {
		name := strings.TrimPrefix(c.Route, "omarchy ")
		all = append(all, name)
		if !c.Hidden && strings.HasPrefix(name, query+" ") && len(begun) < most {
			begun = append(begun, c.Route)
		}
	}
	if len(begun) > 0 {
		return begun
	}
	near := []string{}
	for _, name := range text.Nearest(query, all) {
		near = append(near, "omarchy "+name)
	}
	for _, c := range r.Search(query, 3, false) {
		if len(near) < 3 && !slices.Contains(near, c.Route) {
			near = append(near, c.Route)
		}
	}
	return near
}
