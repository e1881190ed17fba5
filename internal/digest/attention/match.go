package attention

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"otomo/internal/api"
	"otomo/internal/digest/intake"
)

// Matches reports whether a rule that passed [Check] applies to an item, in a time zone.
func Matches(r api.Rule, it intake.Item, zone *time.Location) bool {
	came := it.Time.In(zone)
	if len(r.Days) > 0 && !slices.Contains(r.Days, strings.ToLower(came.Format("Mon"))) {
		return false
	}
	if r.Hours != "" {
		const day = 24 * 60
		from, to, _ := parseHours(r.Hours) // it was checked
		if (came.Hour()*60+came.Minute()-from+day)%day >= (to-from+day)%day {
			return false
		}
	}
	return holds(r.Match, it) && (isEmpty(r.Unless) || !holds(r.Unless, it))
}

func holds(m api.RuleMatch, it intake.Item) bool {
	some := func(values []string, fits func(string) bool) bool {
		return len(values) == 0 || slices.ContainsFunc(values, fits)
	}
	is := func(s string) func(string) bool { return func(v string) bool { return v == s } }
	return some(m.Sources, is(it.Source)) && some(m.Intents, is(string(it.Intent))) && some(m.Urgencies, is(string(it.Urgency))) &&
		some(m.From, func(name string) bool { return named(it.Sender, name) || named(it.Conversation, name) }) &&
		some(m.Entities, func(v string) bool {
			return slices.ContainsFunc(it.Entities, func(e intake.Entity) bool {
				key, v := fold(e.Key), fold(v)
				return fold(e.Label) == v || strings.HasSuffix(key, ":"+v) || strings.HasSuffix(key, "/"+v) || v[0] == '#' && strings.HasSuffix(key, v)
			})
		}) &&
		some(m.Contains, func(v string) bool { return strings.Contains(fold(it.Title+"\n"+it.Body), fold(v)) })
}

// named reports whether part is some whole words of a name: "Ann" is not "Joanna".
func named(name, part string) bool {
	spaced := func(s string) string {
		return " " + strings.Join(strings.FieldsFunc(fold(s), func(r rune) bool { return strings.ContainsRune(" #@(),", r) }), " ") + " "
	}
	return name != "" && strings.Contains(spaced(name), spaced(part))
}

func fold(s string) string { return cases.Fold().String(norm.NFKC.String(s)) }

// Sort puts rules in the order in which they win: by priority, then the older.
func Sort(rules []api.Rule) {
	slices.SortFunc(rules, func(a, b api.Rule) int { return cmp.Or(b.Priority-a.Priority, cmp.Compare(a.ID, b.ID)) })
}

// Winner returns the first of some sorted rules that applies to an item, or nil.
func Winner(rules []api.Rule, it intake.Item, zone *time.Location) *api.Rule {
	for i, r := range rules {
		if !r.Paused && Matches(r, it, zone) && (r.Action != api.RuleNotify || !it.Suspect) {
			return &rules[i]
		}
	}
	return nil
}

// MayOverlap reports whether one item could match both rules, as far as their
// sources, kinds and days tell.
func MayOverlap(a, b api.Rule) bool {
	share := func(x, y []string) bool {
		return len(x) == 0 || len(y) == 0 || slices.ContainsFunc(x, func(v string) bool { return slices.Contains(y, v) })
	}
	return share(a.Match.Sources, b.Match.Sources) && share(a.Match.Intents, b.Match.Intents) &&
		share(a.Match.Urgencies, b.Match.Urgencies) && share(a.Days, b.Days)
}
