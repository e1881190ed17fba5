package panel

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/sys/text"
)

// Settings returns the whole Settings tab: the panel's own sections, and those of the
// features. Sections with one title become one, and one with a new title comes last.
func Settings(cfg *config.Config, features []api.Section) []api.SettingsSection {
	page := func(label, help, name, value string) api.SettingsRow {
		return api.SettingsRow{Row: api.Row{Label: label, Help: help, Page: name}, Control: "page", Value: value}
	}
	sections := []api.SettingsSection{{Title: "Assistant", Rows: []api.SettingsRow{
		page("Model", "", "models", cmp.Or(text.Line(cfg.Model, 200), "None")),
		page("Providers and keys", "", "connect", ""),
		page("Quick actions", "", "actions", ""),
		page("Memory", "", "memory", ""),
		page("Health", "", "health", ""),
	}}}
	for _, title := range []string{
		"Privacy and safety", "Hotkeys and terminal", "Voice", "Digest", "Recurring research", "Web", "Clips",
		"MCP", "Coding agents", "Appearance", "Updates", "Digest data", "Data",
	} {
		sections = append(sections, api.SettingsSection{Title: title})
	}
	for _, section := range slices.Concat(ownSections(), features) {
		i := slices.IndexFunc(sections, func(s api.SettingsSection) bool { return s.Title == section.Title })
		if i < 0 {
			i, sections = len(sections), append(sections, api.SettingsSection{Title: section.Title})
		}
		for _, row := range section.Rows {
			sections[i].Rows = append(sections[i].Rows, withValue(cfg, row))
		}
	}
	return slices.DeleteFunc(sections, func(s api.SettingsSection) bool { return len(s.Rows) == 0 })
}

func ownSections() []api.Section {
	return []api.Section{
		{Title: "Privacy and safety", Rows: []api.Row{
			{Label: "Desktop context", Key: "assistant.desktop_context", Help: "Tell the model the active window, open apps and what is playing"},
			{
				Label: "Dangerous auto-approve", Key: "policy.dangerous_auto_approve", Help: "Allow every request once, unseen",
				Confirm: "Any model or agent could then change or delete your files unasked.",
			},
		}},
		{Title: "Appearance", Rows: []api.Row{
			{Label: "Reduce motion", Key: "panel.reduced_motion", Help: "Keep the border, the bar icon and the face still"},
		}},
		dataSection(),
	}
}

func dataSection() api.Section {
	row := func(label, kind, confirm string) api.Row {
		return api.Row{Label: label, Button: "Clear", Method: string(api.ClearData), Params: api.Named{ID: kind}, Confirm: confirm}
	}
	return api.Section{Title: "Data", Rows: []api.Row{
		row("Conversations", "history", "Delete every conversation for good?"),
		row("Remembered facts", "memory", "Forget every fact, and erase it from conversations too?"),
		row("Activity log", "activity", "Delete the record of every call?"),
		row("Standing approvals", "grants", "Revoke every standing approval?"),
		row("Undo steps", "undo", "Nothing done so far could be undone any more."),
		row("Scratch folder", "scratch", "Delete every file in the scratch folder for good?"),
	}}
}

func withValue(cfg *config.Config, row api.Row) api.SettingsRow {
	// A lone phrase has no full stop, whichever feature wrote it.
	if !strings.Contains(row.Help, ". ") {
		row.Help = strings.TrimSuffix(row.Help, ".")
	}
	shown := api.SettingsRow{Row: row, Control: "text"}
	if row.Key == "" {
		if row.Button != "" {
			shown.Control = "button"
		} else if row.Page != "" {
			shown.Control = "page"
		}
		return shown
	}
	value, err := cfg.Get(row.Key)
	if err != nil {
		shown.Help = err.Error()
		return shown
	}
	shown.Control, shown.Value = "field", config.Literal(value)
	switch value := value.(type) {
	case bool:
		shown.Control = "switch"
	case string:
		shown.Value = value
	}
	if len(row.Options) > 0 {
		shown.Control = "choice"
	}
	return shown
}

// ProviderName names the endpoint at u. It never takes the name of another
// endpoint, whose key would then be sent to this one.
func ProviderName(cfg *config.Config, u *url.URL) string {
	for name, p := range cfg.Providers {
		if p.Issuer == "" && strings.TrimSuffix(p.BaseURL, "/") == strings.TrimSuffix(u.String(), "/") {
			return name
		}
	}
	base := "local"
	if labels := strings.Split(u.Hostname(), "."); net.ParseIP(u.Hostname()) == nil && u.Hostname() != "localhost" {
		base = cmp.Or(strings.Map(func(r rune) rune {
			if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' {
				return r
			}
			return -1
		}, labels[max(len(labels)-2, 0)]), "server")
	}
	for n, name := 2, base; ; n, name = n+1, fmt.Sprint(base, n) {
		if _, taken := cfg.Providers[name]; !taken && !config.IsHarness(name) {
			return name
		}
	}
}
