package setup

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"otomo/internal/kit/clients"
	"otomo/internal/kit/rules"
	"otomo/internal/sys/fspath"
	"otomo/internal/sys/ledger"
)

const ompStarter = `# An omp profile with Otomo's kit. It shares no settings or sign-ins with other profiles.
ttsr:
  # Rules to switch off, such as otomo-no-stash.
  disabledRules: []
`

const skillHead = `---
name: otomo
description: Working rules for shell commands, git, tests and secure code. Read them before changing a project.
---
`

// set returns all that the kit keeps in a profile.
func (m Machine) set(p profile) ledger.Set {
	set := ledger.Set{Name: setPrefix + p.client.Name, Root: p.dir}
	add := func(path string, part ledger.Part) {
		set.Items = append(set.Items, ledger.Item{Path: path, Part: part})
	}
	switch p.client.Name {
	case clients.Claude:
		add("settings.json", m.hooks(p.client))
		add("rules/otomo.md", ledger.File(instructionText()))
	case clients.Codex:
		add("hooks.json", m.hooks(p.client))
		add(instructions(p.dir, "", "AGENTS.override.md", "AGENTS.md"))
	case clients.Pi:
		add(p.client.ShimFile, ledger.File(p.client.Shim(m.Binary)))
		add(instructions(p.dir, "", "AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"))
	case clients.OpenCode:
		add(p.client.ShimFile, ledger.File(p.client.Shim(m.Binary)))
		add(instructions(p.dir, filepath.Join(m.Home, ".claude/CLAUDE.md"), "AGENTS.md"))
	case clients.OMP:
		if p.named() && (!fspath.Exists(p.dir) || fspath.Exists(p.dir, "config.yml")) {
			add("config.yml", ledger.Starter(ompStarter))
		}
		if p.hasPlugin() {
			break
		}
		add(p.client.ShimFile, ledger.File(p.client.Shim(m.Binary)))
		for _, rule := range rules.All() {
			add("rules/"+rule.File, ledger.File(rule.Source))
		}
	}
	return set
}

func (m Machine) hooks(client clients.Client) ledger.Entries {
	type handler struct {
		Type    string `json:"type"`
		Command string `json:"command"`
		Timeout int    `json:"timeout"`
	}
	type group struct {
		Matcher string    `json:"matcher,omitempty"`
		Hooks   []handler `json:"hooks"`
	}
	command := client.Command(m.Binary)
	// Other programs also have a "hook claude", so the mark holds our name.
	entries := ledger.Entries{Mark: filepath.Base(command)}
	for _, hook := range client.Hooks {
		entries.Entries = append(entries.Entries, ledger.Entry{
			List:  []string{"hooks", hook.Event},
			Value: group{hook.Matcher, []handler{{"command", command, hook.Timeout}}},
		})
	}
	return entries
}

func instructionText() string { return strings.Join(rules.Instructions(), "\n") + "\n" }

// instructions puts the rules in the first of some files that exists, which is
// the only one that the client reads. They become a skill where that file is a
// link, which other agents may share, or where a new one would hide the fallback.
func instructions(dir, fallback string, names ...string) (string, ledger.Part) {
	path, ours := "AGENTS.md", fallback == "" || !fspath.Exists(fallback)
	for _, name := range names {
		if info, err := os.Lstat(filepath.Join(dir, name)); err == nil && (info.Size() > 0 || name == "AGENTS.md") {
			path, ours = name, info.Mode().IsRegular()
			break
		}
	}
	if !ours {
		return "skills/otomo/SKILL.md", ledger.File(skillHead + instructionText())
	}
	return path, ledger.Block{Comment: ledger.Comment{Open: "<!--", Close: "-->"}, Lines: rules.Instructions()}
}

// named reports whether p is one of omp's named profiles.
func (p profile) named() bool {
	return p.client.Name == clients.OMP && filepath.Base(filepath.Join(p.dir, "../..")) == "profiles"
}

func (p profile) hooksAreOff() bool {
	var settings struct{ DisableAllHooks bool }
	return p.client.Name == clients.Claude && p.decode("settings.json", &settings) && settings.DisableAllHooks
}

// hasPlugin reports whether omp already loads the kit as a plugin, so that files would double it.
func (p profile) hasPlugin() bool {
	var lock struct {
		Plugins map[string]struct{ Enabled bool }
	}
	return p.client.Name == clients.OMP && p.decode("../plugins/omp-plugins.lock.json", &lock) && lock.Plugins["otomo"].Enabled
}

// decode reads one of the client's JSON files, and reports whether it could.
func (p profile) decode(name string, into any) bool {
	data, err := os.ReadFile(filepath.Join(p.dir, name))
	return err == nil && json.Unmarshal(data, into) == nil
}
