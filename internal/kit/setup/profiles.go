// Package setup installs the kit into coding agents' profiles, through the ledger.
package setup

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"otomo/internal/kit/clients"
	"otomo/internal/sys/fspath"
	"otomo/internal/sys/ledger"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
)

// setPrefix and a client's name make the name of a set in the ledger.
const setPrefix = "kit/"

// A Machine is one user's home and environment.
type Machine struct {
	Home   string
	Runner *proc.Runner
	Ledger *ledger.Ledger
	// Binary is the otomo that the hooks run.
	Binary string
}

// A Choice narrows what is installed. The zero Choice is every client that is found.
type Choice struct {
	Clients []string
	// Target stands in for the home folder, unless it is itself a client's folder.
	Target string
	// Profiles are omp's. A missing one is made.
	Profiles []string
}

// A profile is the folder from which one client reads its settings.
type profile struct {
	client clients.Client
	dir    string
}

// A layout is where a client keeps its files.
type layout struct {
	// folder is under the home, and agent under that.
	folder, agent string
	// variable moves the profile.
	variable string
	// settings are files by which a profile is known.
	settings []string
}

func layoutOf(client string) layout {
	switch client {
	case clients.Claude:
		return layout{".claude", "", "CLAUDE_CONFIG_DIR", []string{"settings.json"}}
	case clients.Codex:
		return layout{".codex", "", "CODEX_HOME", []string{"config.toml", "hooks.json"}}
	case clients.OMP:
		return layout{".omp", "agent", "PI_CODING_AGENT_DIR", []string{"config.yml", "agent.db"}}
	case clients.Pi:
		return layout{".pi", "agent", "PI_CODING_AGENT_DIR", []string{"settings.json"}}
	}
	return layout{".config/opencode", "", "OPENCODE_CONFIG_DIR", []string{"opencode.json", "opencode.jsonc"}}
}

func (l layout) isProfile(dir string) bool {
	return slices.ContainsFunc(l.settings, func(name string) bool { return fspath.Exists(dir, name) })
}

// live returns the folder and the main profile that a client really uses.
func (m Machine) live(client string) (folder, dir string) {
	l := layoutOf(client)
	folder = filepath.Join(m.Home, l.folder)
	if config := m.Runner.Getenv("XDG_CONFIG_HOME"); client == clients.OpenCode && filepath.IsAbs(config) {
		folder = filepath.Join(config, "opencode")
	} else if name := m.Runner.Getenv("PI_CONFIG_DIR"); client == clients.OMP && name != "" {
		folder = filepath.Join(m.Home, name)
	}
	moved := m.Runner.Getenv(l.variable)
	// omp and Pi share their variable, and one folder can hold only one's shim.
	if filepath.IsAbs(moved) && (l.agent == "" || layoutOf(clients.OMP).isProfile(moved) == (client == clients.OMP)) {
		return folder, filepath.Clean(moved)
	}
	return folder, filepath.Join(folder, l.agent)
}

// locate is [Machine.live] for a choice, which may have a target.
func (m Machine) locate(client string, c Choice) (folder, dir string) {
	l := layoutOf(client)
	switch {
	case c.Target == "":
		return m.live(client)
	case len(c.Clients) == 1 && filepath.Base(c.Target) == filepath.Base(l.folder):
		folder = c.Target
	case len(c.Clients) == 1 && l.isProfile(c.Target):
		return c.Target, c.Target
	default:
		folder = filepath.Join(c.Target, l.folder)
	}
	return folder, filepath.Join(folder, l.agent)
}

// complete checks a choice, and names the clients that its other fields imply.
func (c Choice) complete() (Choice, error) {
	c.Clients = slices.Compact(slices.Sorted(slices.Values(c.Clients)))
	for _, name := range c.Clients {
		if _, ok := clients.Find(name); !ok {
			return c, fmt.Errorf("unknown client %q; did you mean %q? The clients are %s", name, text.Closest(name, clients.Names()), strings.Join(clients.Names(), ", "))
		}
	}
	for _, name := range c.Profiles {
		if name == "" || len(name) > 64 || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789._-") != "" || strings.ContainsAny(name[:1], "._-") || strings.HasSuffix(name, ".") {
			return c, fmt.Errorf("omp takes no profile named %q; use up to 64 lower-case letters and digits, with . _ or - between them", name)
		}
	}
	for _, name := range clients.Names() {
		if len(c.Clients) == 0 && (filepath.Base(c.Target) == filepath.Base(layoutOf(name).folder) || name == clients.OMP && len(c.Profiles) > 0) {
			c.Clients = []string{name}
		}
	}
	if len(c.Profiles) > 0 && !slices.Contains(c.Clients, clients.OMP) {
		return c, errors.New("--profile is for omp; name it too, or give another client's folder as --target")
	}
	return c, nil
}

// profiles lists those that a complete choice means.
func (m Machine) profiles(c Choice) []profile {
	var all, found []profile
	for _, client := range clients.All() {
		if len(c.Clients) > 0 && !slices.Contains(c.Clients, client.Name) {
			continue
		}
		folder, dir := m.locate(client.Name, c)
		dirs := []string{dir}
		if client.Name == clients.OMP {
			dirs = ompProfiles(folder, dir, c.Profiles)
		}
		// The program is never run: on Omarchy that would download it.
		_, missing := m.Runner.Find(client.Name)
		present := fspath.Exists(folder) || fspath.Exists(dir) || missing == nil && c.Target == ""
		for _, dir := range dirs {
			if all = append(all, profile{client, dir}); present {
				found = append(found, profile{client, dir})
			}
		}
	}
	if len(c.Clients) > 0 || c.Target != "" && len(found) == 0 {
		return all
	}
	return found
}

// ompProfiles returns the named profiles' folders, or else all, since none inherits from another.
func ompProfiles(folder, main string, names []string) (dirs []string) {
	if len(names) == 0 {
		names = []string{"default"}
		entries, _ := os.ReadDir(filepath.Join(folder, "profiles")) // there may be none
		for _, entry := range entries {
			if fspath.Exists(folder, "profiles", entry.Name(), "agent") {
				names = append(names, entry.Name())
			}
		}
	}
	for _, name := range names {
		dir := filepath.Join(folder, "profiles", name, "agent")
		if name == "default" {
			dir = main
		}
		if !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// isLive reports whether a client reads the profile when the user starts it.
func (m Machine) isLive(p profile) bool {
	resolved := func(path string) string {
		// The profile may not exist yet, and a folder above it may be a link.
		rest := ""
		for ; !fspath.Exists(path) && path != filepath.Dir(path); path = filepath.Dir(path) {
			rest = filepath.Join(filepath.Base(path), rest)
		}
		target, _ := filepath.EvalSymlinks(path)
		return filepath.Join(cmp.Or(target, path), rest) + "/"
	}
	folder, dir := m.live(p.client.Name)
	return strings.HasPrefix(resolved(p.dir), resolved(folder)) || resolved(p.dir) == resolved(dir)
}

// recorded lists the profiles that the kit was installed in.
func (m Machine) recorded() (profiles []profile, err error) {
	sets, err := m.Ledger.Installed(setPrefix)
	for _, set := range sets {
		if client, ok := clients.Find(strings.TrimPrefix(set.Name, setPrefix)); ok {
			profiles = append(profiles, profile{client, set.Root})
		}
	}
	return profiles, err
}
