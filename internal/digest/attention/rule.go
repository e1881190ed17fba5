// Package attention decides what deserves the user's attention: by their rules,
// and with a model whose every proposal is checked in code.
package attention

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"otomo/internal/api"
	"otomo/internal/digest/intake"
	"otomo/internal/digest/say"
	"otomo/internal/sys/text"
)

// MaxRules bounds the rules that a user has.
const MaxRules = 100

const maxName = 80

// Choices returns the fixed values of a rule's fields.
func Choices() api.RuleChoices {
	return api.RuleChoices{
		Actions:   []api.RuleAction{api.RuleIgnore, api.RuleHold, api.RuleDigest, api.RuleNotify},
		Intents:   say.Strings(intake.Intents()),
		Urgencies: say.Strings([]intake.Urgency{intake.Low, intake.Normal, intake.Critical}),
		Days:      []string{"mon", "tue", "wed", "thu", "fri", "sat", "sun"},
	}
}

func fields(m *api.RuleMatch) []*[]string {
	return []*[]string{&m.Sources, &m.From, &m.Intents, &m.Urgencies, &m.Entities, &m.Contains}
}

func isEmpty(m api.RuleMatch) bool {
	return !slices.ContainsFunc(fields(&m), func(values *[]string) bool { return len(*values) > 0 })
}

// Check returns a rule with one spelling for each value, or what is wrong with it.
func Check(r api.Rule) (api.Rule, error) {
	const defaultHold, leastHold, mostHold = 60, 5, 1440
	choices := Choices()
	r.Action = api.RuleAction(strings.ToLower(string(r.Action)))
	r.Days = mapped(r.Days, func(day string) string { return cmp.Or(dayNamed(strings.ToLower(day)), day) })
	if err := errors.Join(say.OneOf("action", []string{string(r.Action)}, choices.Actions), say.OneOf("day", r.Days, choices.Days),
		checkMatch(&r.Match), checkMatch(&r.Unless)); err != nil {
		return r, err
	}
	if r.Hours != "" {
		from, to, err := parseHours(r.Hours)
		if err != nil {
			return r, err
		}
		r.Hours = formatHours(from, to)
	}
	if r.Action == api.RuleHold {
		r.HoldMinutes = cmp.Or(r.HoldMinutes, defaultHold)
	}
	m := r.Match
	pressing := []string{string(intake.Critical), string(intake.Failure), string(intake.Deadline), string(intake.Meeting)}
	switch {
	case isEmpty(m) && isEmpty(r.Unless) && r.Hours == "" && len(r.Days) == 0:
		return r, errors.New("the rule would match everything; give it a source, a sender, a kind, some words or hours")
	case r.Priority < 0 || r.Priority > 100:
		return r, fmt.Errorf("a priority is from 0 to 100, not %d", r.Priority)
	case r.Action == api.RuleHold && (r.HoldMinutes < leastHold || r.HoldMinutes > mostHold):
		return r, fmt.Errorf("a hold lasts from %d to %d minutes, not %d", leastHold, mostHold, r.HoldMinutes)
	case r.Action != api.RuleHold && r.HoldMinutes != 0, r.Action != api.RuleDigest && r.Template != "":
		return r, errors.New("only a hold rule has minutes, and only a digest rule a template")
	case r.Action == api.RuleNotify && len(m.Sources)+len(m.From)+len(m.Entities) == 0 &&
		!slices.ContainsFunc(slices.Concat(m.Intents, m.Urgencies), func(v string) bool { return slices.Contains(pressing, v) }):
		return r, errors.New("anyone can write urgent words, so a notify rule must also name a source, a sender or an entity, or be for critical items, failures, deadlines or meetings")
	}
	r.Name = text.Line(cmp.Or(strings.TrimSpace(r.Name), Words(r)), maxName)
	return r, nil
}

// Merge returns a rule with more conditions, and with what else more sets.
func Merge(r, more api.Rule) api.Rule {
	if r.Name == text.Line(Words(r), maxName) {
		r.Name = "" // it would no longer be true
	}
	for i, values := range slices.Concat(fields(&r.Match), fields(&r.Unless)) {
		*values = slices.Concat(*values, *slices.Concat(fields(&more.Match), fields(&more.Unless))[i])
	}
	r.Name, r.Priority, r.Hours, r.Days = cmp.Or(more.Name, r.Name), more.Priority, cmp.Or(more.Hours, r.Hours), slices.Concat(r.Days, more.Days)
	r.Template, r.HoldMinutes = cmp.Or(more.Template, r.Template), cmp.Or(more.HoldMinutes, r.HoldMinutes)
	return r
}

func checkMatch(m *api.RuleMatch) error {
	const maxValues, maxLength = 16, 200
	for _, values := range fields(m) {
		*values = mapped(*values, func(v string) string { return text.Line(v, maxLength+1) })
		if len(*values) > maxValues || slices.ContainsFunc(*values, func(v string) bool { return v == "" || utf8.RuneCountInString(v) > maxLength }) {
			return fmt.Errorf("a condition has up to %d values, each of 1 to %d characters", maxValues, maxLength)
		}
	}
	m.Sources, m.Intents, m.Urgencies = mapped(m.Sources, intake.Source), mapped(m.Intents, strings.ToLower), mapped(m.Urgencies, strings.ToLower)
	return errors.Join(say.OneOf("intent", m.Intents, Choices().Intents), say.OneOf("urgency", m.Urgencies, Choices().Urgencies))
}

func mapped(values []string, f func(string) string) (changed []string) {
	for _, v := range values {
		changed = append(changed, f(v))
	}
	return changed
}

// dayNamed returns the short name of a day that is given whole, in the plural or cut short.
func dayNamed(word string) string {
	for day := range time.Weekday(7) {
		if name := strings.ToLower(day.String()); len(word) >= 3 && strings.HasPrefix(name+"s", word) {
			return name[:3]
		}
	}
	return ""
}

// ParseClock reads "9", "9:30", "9am" or "21:30" as minutes after midnight.
func ParseClock(s string) (minutes int, ok bool) {
	s = strings.ToLower(strings.ReplaceAll(s, " ", ""))
	switch s {
	case "midnight", "24", "24:00":
		return 0, true
	case "noon":
		return 12 * 60, true
	}
	for _, layout := range []string{"15:04", "15", "3pm", "3:04pm"} {
		if t, err := time.Parse(layout, s); err == nil {
			return t.Hour()*60 + t.Minute(), true
		}
	}
	return 0, false
}

func parseHours(hours string) (from, to int, err error) {
	start, end, _ := strings.Cut(strings.ReplaceAll(hours, "–", "-"), "-")
	from, fromOK := ParseClock(start)
	to, toOK := ParseClock(end)
	if !fromOK || !toOK || from == to {
		return 0, 0, fmt.Errorf("hours look like 18:00-09:00, not %.40q", hours)
	}
	return from, to, nil
}

func formatHours(from, to int) string {
	return fmt.Sprintf("%02d:%02d-%02d:%02d", from/60, from%60, to/60, to%60)
}

// Words says what a rule does.
func Words(r api.Rule) string {
	words := map[api.RuleAction]string{api.RuleIgnore: "Ignore", api.RuleHold: "Hold", api.RuleDigest: "Digest", api.RuleNotify: "Notify me of"}[r.Action] +
		" anything" + describe(r.Match)
	if r.Hours != "" {
		words += " during " + r.Hours
	}
	if len(r.Days) > 0 {
		words += " on " + text.List(r.Days, "or")
	}
	if !isEmpty(r.Unless) {
		words += ", except anything" + describe(r.Unless)
	}
	if r.HoldMinutes > 0 {
		words += ", for " + text.Count(r.HoldMinutes, "minute")
	}
	if r.Template != "" {
		words += ", with the template " + r.Template
	}
	return words
}

func describe(m api.RuleMatch) (words string) {
	m.Sources = mapped(m.Sources, intake.Name)
	m.Contains = mapped(m.Contains, func(v string) string { return `"` + v + `"` })
	for i, lead := range []string{"in", "from", "of the kind", "with the urgency", "about", "that says"} {
		if values := *fields(&m)[i]; len(values) > 0 {
			words += " " + lead + " " + text.List(values, "or")
		}
	}
	return words
}
