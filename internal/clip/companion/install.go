package companion

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"otomo/browser"
	"otomo/internal/api"
	"otomo/internal/desktop/onpath"
	"otomo/internal/sys/ledger"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/xdg"
)

// Name is the name of each of the companion's sets in the ledger.
const Name = "browser"

// A family is a browser, with its other release channels.
type family struct {
	name   string
	engine browser.Engine
	// program, or any of the profiles, shows that it is installed.
	program string
	// profiles are in the config folder, or if they start with a dot in the home.
	profiles []string
	// hosts is a Firefox's folder for relays, in the home. A Chromium has one in each profile.
	hosts string
	// flags is the file that its launcher reads, if the browser heeds --load-extension.
	flags   string
	address string
}

func families() []family {
	chromium := func(name, program, flags, scheme string, profiles ...string) family {
		return family{name: name, engine: browser.Chromium, program: program, profiles: profiles, flags: flags, address: scheme + "://extensions"}
	}
	firefox := func(name, program, hosts string, profiles ...string) family {
		return family{name: name, engine: browser.Firefox, program: program, profiles: profiles, hosts: hosts, address: "about:debugging#/runtime/this-firefox"}
	}
	const brave, origin = "BraveSoftware/Brave-Browser", "BraveSoftware/Brave-Origin"
	return []family{
		chromium("Chromium", "chromium", "chromium-flags.conf", "chrome", "chromium"),
		chromium("Chrome", "google-chrome-stable", "", "chrome", "google-chrome", "google-chrome-beta", "google-chrome-unstable"),
		chromium("Brave", "brave", "brave-flags.conf", "brave", brave, brave+"-Beta", brave+"-Nightly"),
		chromium("Brave Origin", "brave-origin", "brave-origin-flags.conf", "brave", origin, origin+"-Beta", origin+"-Nightly"),
		chromium("Edge", "microsoft-edge-stable", "microsoft-edge-stable-flags.conf", "edge", "microsoft-edge", "microsoft-edge-beta", "microsoft-edge-dev"),
		chromium("Vivaldi", "vivaldi-stable", "vivaldi-stable.conf", "vivaldi", "vivaldi", "vivaldi-snapshot"),
		chromium("Helium", "helium-browser", "helium-browser-flags.conf", "chrome", "net.imput.helium"),
		firefox("Firefox", "firefox", ".mozilla", ".mozilla/firefox", "mozilla/firefox"),
		firefox("Zen", "zen-browser", ".mozilla", ".zen", "zen"),
		firefox("LibreWolf", "librewolf", ".librewolf", ".librewolf", "librewolf"),
	}
}

// A Machine is where the companion is installed.
type Machine struct {
	Dirs   xdg.Dirs
	Runner *proc.Runner
}

func (m Machine) config() string { return filepath.Dir(m.Dirs.Config) }

func (m Machine) extension(engine browser.Engine) string {
	return filepath.Join(m.Dirs.Data, Name, string(engine))
}

// used returns the profiles of a family that a browser has run in, and the main
// one if it is installed. Omarchy puts its own relays in those of every browser.
func (m Machine) used(f family) (profiles []string) {
	_, missing := m.Runner.Find(f.program)
	byBrowser := func(e os.DirEntry) bool { return !strings.Contains(strings.ToLower(e.Name()), "messaging") }
	for i, profile := range f.profiles {
		dir := filepath.Join(m.config(), profile)
		if profile[0] == '.' {
			dir = filepath.Join(m.Dirs.Home, profile)
		}
		entries, _ := os.ReadDir(dir) // a missing folder was never used
		if i == 0 && missing == nil || slices.ContainsFunc(entries, byBrowser) {
			profiles = append(profiles, dir)
		}
	}
	return profiles
}

// loadsItself reports whether a flag can load the extension. The launchers agree
// on no way to quote a path.
func (m Machine) loadsItself(f family) bool {
	return f.flags != "" && !strings.ContainsAny(m.extension(f.engine), ", \t\n\"'\\$`#*?[;&|<>()")
}

func hostManifest(engine browser.Engine, binary string) ledger.File {
	host := map[string]any{"name": browser.Host, "description": "Otomo's relay for clips of pages", "path": binary, "type": "stdio"}
	if engine == browser.Firefox {
		host["allowed_extensions"] = []string{browser.FirefoxID}
	} else {
		host["allowed_origins"] = []string{browser.ChromiumOrigin}
	}
	data, _ := json.MarshalIndent(host, "", "  ") // of strings only
	return ledger.File(append(data, '\n'))
}

// wanted returns the parts that should exist, by their root and their path.
func (m Machine) wanted(binary string) map[string]map[string]ledger.Part {
	roots := map[string]map[string]ledger.Part{}
	add := func(root, path string, part ledger.Part) {
		if roots[root] == nil {
			roots[root] = map[string]ledger.Part{}
		}
		roots[root][path] = part
	}
	for _, f := range families() {
		profiles := m.used(f)
		if profiles == nil {
			continue
		}
		for name, content := range browser.Build(f.engine) {
			add(m.extension(f.engine), name, ledger.File(content))
		}
		if m.loadsItself(f) {
			add(m.config(), f.flags, ledger.Flag{Name: "--load-extension", Value: m.extension(f.engine)})
		}
		if f.engine == browser.Firefox {
			add(filepath.Join(m.Dirs.Home, f.hosts), "native-messaging-hosts/"+browser.Host+".json", hostManifest(f.engine, binary))
			continue
		}
		for _, profile := range profiles {
			add(profile, "NativeMessagingHosts/"+browser.Host+".json", hostManifest(f.engine, binary))
		}
	}
	return roots
}

// Installed reports whether any of the companion is in place.
func (m Machine) Installed() bool {
	sets, _ := ledger.New(m.Dirs.Data).Installed(Name) // a damaged ledger is reported by Plan
	return len(sets) > 0
}

// Plan works out an install for every browser on the machine, or an uninstall.
func (m Machine) Plan(opts ledger.Options) (*ledger.Plan, error) {
	binary, err := onpath.Binary(m.Dirs.Home, m.Runner.Getenv("PATH"))
	if err != nil && !opts.Remove {
		return nil, err
	}
	l, roots := ledger.New(m.Dirs.Data), m.wanted(binary)
	if len(roots) == 0 && !opts.Remove {
		return nil, errors.New("no supported browser is installed; `omarchy install browser` adds one")
	}
	// A browser that has gone leaves a set with no items, which clears it.
	sets, err := l.Installed(Name)
	if err != nil {
		return nil, err
	}
	sets = slices.DeleteFunc(sets, func(s ledger.Set) bool { return roots[s.Root] != nil })
	for _, root := range slices.Sorted(maps.Keys(roots)) {
		set := ledger.Set{Name: Name, Root: root}
		for _, path := range slices.Sorted(maps.Keys(roots[root])) {
			set.Items = append(set.Items, ledger.Item{Path: path, Part: roots[root][path]})
		}
		sets = append(sets, set)
	}
	return l.Plan(opts, sets...)
}

// Tips say what is left for the user to do in each browser, after an install by plan.
func (m Machine) Tips(plan *ledger.Plan) []api.BrowserTip {
	tips := []api.BrowserTip{}
	for _, f := range families() {
		tip := api.BrowserTip{Name: f.name, Address: f.address, Path: m.extension(f.engine)}
		skipped := func(c ledger.Change) bool { return c.Action == ledger.Skip && filepath.Base(c.Path) == f.flags }
		switch {
		case m.used(f) == nil:
			continue
		case f.engine == browser.Firefox:
			tip.Path += "/manifest.json"
			tip.Steps = "After each start, open the address, choose Load Temporary Add-on, and give it the path."
		case m.loadsItself(f) && !slices.ContainsFunc(plan.Changes, skipped):
			tip.Steps = "Restart it. If Otomo is then missing at the address, use Developer mode and Load unpacked."
		default:
			tip.Steps = "Open the address, switch on Developer mode, choose Load unpacked, and give it the path."
		}
		tips = append(tips, tip)
	}
	return tips
}
