package setup

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"otomo/internal/kit/clients"
	"otomo/internal/sys/fspath"
	"otomo/internal/sys/ledger"
)

// A Plan is an install or an uninstall of the kit.
type Plan struct {
	*ledger.Plan
	// Live names the clients whose own profiles would change.
	Live []string
	// Notes say what is left for the user to do.
	Notes []string
}

// Plan works out what a choice would change.
func (m Machine) Plan(choice Choice, opts ledger.Options) (*Plan, error) {
	choice, err := choice.complete()
	if err != nil {
		return nil, err
	}
	profiles := m.profiles(choice)
	if opts.Remove && choice.Target == "" && len(choice.Profiles) == 0 {
		recorded, err := m.recorded()
		if err != nil {
			return nil, err
		}
		for _, r := range recorded {
			known := slices.ContainsFunc(profiles, func(p profile) bool { return p.client.Name == r.client.Name && p.dir == r.dir })
			if !known && (len(choice.Clients) == 0 || slices.Contains(choice.Clients, r.client.Name)) {
				profiles = append(profiles, r)
			}
		}
	}
	if len(profiles) == 0 && !opts.Remove {
		return nil, fmt.Errorf("found no coding agent; name one to install for it all the same: %s", strings.Join(clients.Names(), ", "))
	}
	plan := &Plan{}
	if plan.Plan, err = m.plan(profiles, opts); err != nil {
		return nil, err
	}
	for _, p := range profiles {
		if p.writes(plan.Plan, "") && m.isLive(p) && !slices.Contains(plan.Live, p.client.Title) {
			plan.Live = append(plan.Live, p.client.Title)
		}
		if note := p.note(plan.Plan); note != "" && !opts.Remove {
			plan.Notes = append(plan.Notes, note)
		}
	}
	if len(plan.Live) > 0 {
		plan.Notes = append(plan.Notes, "An agent that is running sees the change when it next starts.")
	}
	return plan, nil
}

func (m Machine) plan(profiles []profile, opts ledger.Options) (*ledger.Plan, error) {
	var sets []ledger.Set
	for _, p := range profiles {
		sets = append(sets, m.set(p))
	}
	return m.Ledger.Plan(opts, sets...)
}

// writes reports whether a plan changes a file in the profile whose name starts with prefix.
func (p profile) writes(plan *ledger.Plan, prefix string) bool {
	return slices.ContainsFunc(plan.Changes, func(c ledger.Change) bool {
		return strings.HasPrefix(c.Path, p.dir+"/"+prefix) && slices.Contains([]ledger.Action{ledger.Create, ledger.Update, ledger.Remove}, c.Action)
	})
}

func (p profile) note(plan *ledger.Plan) string {
	switch {
	case p.client.Name == clients.Codex && p.writes(plan, "hooks.json"):
		return "Codex skips a hook until you trust it: open /hooks in Codex, and approve Otomo's."
	case p.hooksAreOff():
		return "Claude Code runs no hook while its settings.json has disableAllHooks: remove that key."
	case p.hasPlugin():
		return p.dir + " has the kit as an omp plugin, so it needs no files."
	case p.named() && p.writes(plan, "config.yml"):
		return "Start the new profile with: omp --profile " + filepath.Base(filepath.Dir(p.dir))
	}
	return ""
}

// Has reports whether the kit was installed for a client.
func (m Machine) Has(client clients.Client) bool {
	profiles, _ := m.recorded() // [Machine.Outdated] reports a damaged record
	return slices.ContainsFunc(profiles, func(p profile) bool { return p.client.Name == client.Name })
}

// Outdated names the clients that have the kit, and those of them whose files an install would change.
func (m Machine) Outdated() (installed, outdated []string, err error) {
	profiles, err := m.recorded()
	if err != nil {
		return nil, nil, err
	}
	profiles = slices.DeleteFunc(profiles, func(p profile) bool { return !fspath.Exists(p.dir) })
	plan, err := m.plan(profiles, ledger.Options{})
	if err != nil {
		return nil, nil, err
	}
	for _, p := range profiles {
		if installed = append(installed, p.client.Title); p.writes(plan, "") {
			outdated = append(outdated, p.client.Title+" ("+p.dir+")")
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(installed))), outdated, nil
}
