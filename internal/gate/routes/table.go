package routes

import (
	_ "embed"
	"strings"
	"sync"

	"otomo/internal/desktop/apps"
	"otomo/internal/gate"
)

var (
	//go:embed routes.tsv
	routeTable string
	//go:embed ipc.tsv
	ipcTable string

	routeRules = sync.OnceValue(func() map[string][]*rule { return parseTable(routeTable) })
	ipcRules   = sync.OnceValue(func() map[string][]*rule { return parseTable(ipcTable) })
)

// A Change is a setting that a call changes.
type Change struct {
	// Setting is a name that [omarchy.Omarchy.Setting] knows.
	Setting string
	// Want is the value that it must end with, one of the constants below, or ""
	// for a setting that may change along the way.
	Want string
}

// The values of [Change.Want] that depend on the call.
const (
	Other   = "other" // any value but the one before
	LastArg = "$"     // the last argument
	Step    = "step"  // a percentage, moved as the last argument says
)

// A rule is one line of a table.
type rule struct {
	shape  *shape
	effect gate.Effect
	reason string

	changes                  []Change
	outside, reminder, types bool
	opens                    apps.Role
	// as lists what the call wraps or amounts to.
	as []string
}

func parseTable(table string) map[string][]*rule {
	rules := map[string][]*rule{}
	for line := range strings.Lines(table) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		var column [5]string
		for i, value := range strings.SplitN(strings.TrimSpace(line), "\t", len(column)) {
			if value != "-" {
				column[i] = value
			}
		}
		r := &rule{shape: newShape(column[1]), effect: gate.Effect(column[2]), reason: column[4]}
		for fact := range strings.SplitSeq(column[3], ", ") {
			r.addFact(fact)
		}
		methods := strings.LastIndexByte(column[0], '.') + 1
		for name := range strings.SplitSeq(column[0][methods:], "|") {
			name = column[0][:methods] + name
			rules[name] = append(rules[name], r)
		}
	}
	return rules
}

func (r *rule) addFact(fact string) {
	switch word, rest, _ := strings.Cut(fact, " "); {
	case word == "as":
		r.as = append(r.as, rest)
	case word == "opens":
		r.opens = apps.Role(rest)
	case fact == "types":
		r.types = true
	case fact == "outside":
		r.outside = true
	case fact == "reminder":
		r.reminder = true
	case fact != "":
		setting, want, _ := strings.Cut(fact, "=")
		r.changes = append(r.changes, Change{Setting: setting, Want: want})
	}
}
