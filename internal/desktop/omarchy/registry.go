package omarchy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"otomo/internal/sys/proc"
)

const maxListing = 16 << 20

// A Command is one entry of the registry.
type Command struct {
	// Route is the usual spelling: "omarchy theme set".
	Route   string `json:"route"`
	Binary  string `json:"binary"`
	Group   string `json:"group"`
	Summary string `json:"summary"`
	// Args is free usage text.
	Args     string   `json:"args"`
	Examples []string `json:"examples"`
	// Routes holds every spelling, aliases included.
	Routes       []string `json:"routes"`
	RequiresSudo bool     `json:"requires_sudo"`
	Hidden       bool     `json:"hidden"`

	// File is the program to start.
	File string `json:"-"`
	// CallsSudo reports that the script seems to call sudo or its like, and
	// CallsRootCommand that it seems to call a command that needs root.
	CallsSudo, CallsRootCommand bool `json:"-"`
}

// A Registry is Omarchy's commands at one moment. It never changes.
type Registry struct {
	// Commands are sorted by route.
	Commands []*Command

	byBinary, byRoute map[string]*Command
	index             func() *index
}

// Registry returns the commands, listing them again if any script has changed.
func (o *Omarchy) Registry(ctx context.Context) (*Registry, error) {
	router, err := o.router()
	if err != nil {
		return nil, err
	}
	dir := filepath.Dir(router)
	o.loading.Lock()
	defer o.loading.Unlock()
	if o.registry != nil && o.scripts.unchanged(dir) {
		return o.registry, nil
	}
	// The scripts are noted first, so that a change during the listing shows next time.
	o.registry = nil
	if err := o.scripts.note(dir); err != nil {
		return nil, err
	}
	listing, err := o.runner.Output(ctx, proc.Cmd{Argv: []string{router, "commands", "--all", "--json"}, MaxOutput: maxListing})
	if err != nil {
		return nil, fmt.Errorf("cannot list Omarchy's commands: %w", err)
	}
	r, err := parseRegistry(dir, listing)
	if err != nil {
		return nil, fmt.Errorf("cannot read the list of commands, which needs Omarchy 4 or newer: %w", err)
	}
	r.markRootUse()
	o.registry = r
	return r, nil
}

func parseRegistry(dir string, listing []byte) (*Registry, error) {
	var parsed struct{ Commands []Command }
	if err := json.Unmarshal(listing, &parsed); err != nil {
		return nil, err
	}
	r := &Registry{byBinary: map[string]*Command{}, byRoute: map[string]*Command{}}
	// Of two scripts that claim a route, the router keeps the first by name.
	slices.SortFunc(parsed.Commands, func(a, b Command) int { return strings.Compare(a.Binary, b.Binary) })
	for _, c := range parsed.Commands {
		if !strings.HasPrefix(c.Binary, "omarchy-") || strings.Contains(c.Binary, "/") {
			continue
		}
		c.File = filepath.Join(dir, c.Binary)
		r.Commands, r.byBinary[c.Binary] = append(r.Commands, &c), &c
		for _, route := range c.Routes {
			if r.byRoute[route] == nil {
				r.byRoute[route] = &c
			}
		}
	}
	if len(r.Commands) == 0 {
		return nil, errors.New("it is empty")
	}
	slices.SortStableFunc(r.Commands, func(a, b *Command) int { return strings.Compare(a.Route, b.Route) })
	r.index = sync.OnceValue(func() *index { return newIndex(r.Commands) })
	return r, nil
}

// Binary returns the command whose program has this name, or nil.
func (r *Registry) Binary(name string) *Command { return r.byBinary[name] }

// markRootUse reads the scripts, because their headers often omit requires-sudo.
func (r *Registry) markRootUse() {
	calls := map[*Command][]*Command{}
	for _, c := range r.Commands {
		script, _ := os.ReadFile(c.File) // unreadable, it cannot run either
		for line := range strings.Lines(string(script)) {
			for _, word := range codeWords(line) {
				c.CallsSudo = c.CallsSudo || Escalates(word)
				if callee := r.byBinary[word]; callee != nil {
					calls[c] = append(calls[c], callee)
				}
			}
		}
	}
	for caller, callees := range calls {
		caller.CallsRootCommand = slices.ContainsFunc(callees, func(c *Command) bool { return c.RequiresSudo || c.CallsSudo })
	}
}

// codeWords splits a line of a script, unless it is a comment or only prints.
func codeWords(line string) []string {
	line = strings.TrimSpace(line)
	if strings.HasPrefix(line, "#") || strings.HasPrefix(line, "echo ") && !strings.ContainsAny(line, "|;&(`") {
		return nil
	}
	return Words(line)
}

// Words splits a command line wherever a shell might begin a new word.
func Words(line string) []string {
	return strings.FieldsFunc(line, func(r rune) bool { return r <= ' ' || strings.ContainsRune("\"'`;&|()<>{}[],=\\", r) })
}

// Escalates reports whether a word names a program that runs another as root.
func Escalates(word string) bool {
	switch strings.TrimPrefix(strings.TrimPrefix(word, "/usr"), "/bin/") {
	case "sudo", "pkexec", "doas", "run0", "su":
		return true
	}
	return false
}
