// Package template reads, chooses among and installs the shapes that a digest
// can take. A template is one file: TOML between lines of +++, then instructions.
package template

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"otomo/internal/digest/brief"
	"otomo/internal/digest/intake"
	"otomo/internal/digest/say"
	"otomo/internal/sys/frontmatter"
	"otomo/internal/sys/text"
)

// MaxSize bounds a template's file, in bytes.
const MaxSize = 16 << 10

// The triggers that a template can ask for. Scheduled is every other automatic review.
const (
	Manual    = "manual"
	DNDEnded  = "dnd-ended"
	Daily     = "daily"
	Scheduled = "scheduled"
)

// A Template is a kind of digest.
type Template struct {
	ID          string   `toml:"id"`
	Name        string   `toml:"name"`
	Description string   `toml:"description"`
	Priority    int      `toml:"priority"`
	Sections    []string `toml:"sections"`
	MaxEntries  int      `toml:"max_entries"`
	// MaxItems bounds the evidence that a model reads.
	MaxItems int   `toml:"max_items"`
	Match    Match `toml:"match"`

	Instructions string `toml:"-"`
	// Text is the whole file.
	Text   string `toml:"-"`
	Origin Origin `toml:"-"`
}

// A Match holds the conditions, all of which must be met. Shares are per cent.
type Match struct {
	Triggers            []string `toml:"triggers"`
	MinimumItems        int      `toml:"minimum_items"`
	MinimumFocusMinutes int      `toml:"minimum_focus_minutes"`
	Sources             []string `toml:"sources"`
	MinimumSourceShare  int      `toml:"minimum_source_share"`
	Intents             []string `toml:"intents"`
	MinimumIntentShare  int      `toml:"minimum_intent_share"`
	Urgencies           []string `toml:"urgencies"`
}

// Parse reads and checks a template's file.
func Parse(source string) (*Template, error) {
	if len(source) > MaxSize {
		return nil, errors.New("a template is at most 16 KiB")
	}
	settings, body, ok := frontmatter.Split(source, frontmatter.TOML)
	if !ok {
		return nil, errors.New("a template begins with its settings between two lines of +++; `otomo digest template show general` prints one")
	}
	t := &Template{Priority: 50, MaxEntries: brief.DefaultEntries, MaxItems: 50}
	if err := toml.NewDecoder(strings.NewReader(settings)).DisallowUnknownFields().Decode(t); err != nil {
		return nil, locate(err)
	}
	t.Instructions = strings.TrimSpace(text.Clean(body))
	t.Text = strings.TrimSpace(text.Clean(strings.TrimPrefix(source, "\ufeff"))) + "\n"
	t.Name, t.Description = text.Line(t.Name, MaxSize), text.Line(t.Description, MaxSize)
	for i, title := range t.Sections {
		t.Sections[i] = text.Line(title, MaxSize)
	}
	for i, name := range t.Match.Sources {
		t.Match.Sources[i] = intake.Source(name)
	}
	return t, t.check()
}

func locate(err error) error {
	if strict, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := strict.Errors[0].Position()
		return fmt.Errorf("line %d: unknown key %q", line, strings.Join(strict.Errors[0].Key(), "."))
	}
	if fault, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := fault.Position()
		return fmt.Errorf("line %d: %s", line, strings.TrimPrefix(fault.Error(), "toml: "))
	}
	return err
}

func validID(id string) bool {
	return id != "" && len(id) <= 64 && id[0] != '-' && strings.Trim(id, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}

func (t *Template) check() error {
	var faults []error
	need := func(holds bool, format string, args ...any) {
		if !holds {
			faults = append(faults, fmt.Errorf(format, args...))
		}
	}
	within := func(key string, value, low, high int) {
		need(low <= value && value <= high, "%s must be from %d to %d, not %d", key, low, high, value)
	}
	need(validID(t.ID), "id must be up to 64 small letters, digits and hyphens, not %.70q", t.ID)
	within("the length of name", utf8.RuneCountInString(t.Name), 1, 80)
	within("the length of description", utf8.RuneCountInString(t.Description), 0, 500)
	within("priority", t.Priority, 0, 100)
	within("the number of sections", len(t.Sections), 1, brief.MaxSections)
	for i, title := range t.Sections {
		within("the length of a section's title", utf8.RuneCountInString(title), 1, brief.MaxTitle)
		need(slices.Index(t.Sections, title) == i, "the section %q is there twice", title)
	}
	within("max_entries", t.MaxEntries, 1, brief.MaxEntries)
	within("max_items", t.MaxItems, 1, 200)
	m := t.Match
	within("minimum_items", m.MinimumItems, 0, 1000)
	within("minimum_focus_minutes", m.MinimumFocusMinutes, 0, 1440)
	within("minimum_source_share", m.MinimumSourceShare, 0, 100)
	within("minimum_intent_share", m.MinimumIntentShare, 0, 100)
	need(m.MinimumSourceShare == 0 || len(m.Sources) > 0, "minimum_source_share needs sources")
	need(m.MinimumIntentShare == 0 || len(m.Intents) > 0, "minimum_intent_share needs intents")
	need(t.Instructions != "", "the instructions after the second +++ are missing")
	return errors.Join(append(faults,
		say.OneOf("trigger", m.Triggers, []string{Manual, DNDEnded, Daily, Scheduled}),
		say.OneOf("intent", m.Intents, intake.Intents()),
		say.OneOf("urgency", m.Urgencies, []intake.Urgency{intake.Low, intake.Normal, intake.Critical}))...)
}

// A Situation is what a template's conditions are held against.
type Situation struct {
	Trigger string
	Focus   time.Duration
	Items   []intake.Item
}

func (m Match) holds(s Situation) bool {
	share := func(values []string, least int, of func(intake.Item) string) bool {
		n := 0
		for _, it := range s.Items {
			if slices.Contains(values, of(it)) {
				n++
			}
		}
		return len(values) == 0 || n > 0 && 100*n >= least*len(s.Items)
	}
	scheduled := s.Trigger != Manual && s.Trigger != DNDEnded
	return (len(m.Triggers) == 0 || slices.Contains(m.Triggers, s.Trigger) || scheduled && slices.Contains(m.Triggers, Scheduled)) &&
		len(s.Items) >= m.MinimumItems && s.Focus >= time.Duration(m.MinimumFocusMinutes)*time.Minute &&
		share(m.Sources, m.MinimumSourceShare, func(it intake.Item) string { return it.Source }) &&
		share(m.Intents, m.MinimumIntentShare, func(it intake.Item) string { return string(it.Intent) }) &&
		share(m.Urgencies, 0, func(it intake.Item) string { return string(it.Urgency) })
}

// conditions puts each condition into words.
func (m Match) conditions() (words []string) {
	add := func(given bool, format string, args ...any) {
		if given {
			words = append(words, fmt.Sprintf(format, args...))
		}
	}
	some := func(share int) string {
		if share == 0 {
			return "something is"
		}
		return fmt.Sprintf("at least %d%% is", share)
	}
	add(len(m.Triggers) > 0, "the review is %s", text.List(m.Triggers, "or"))
	add(m.MinimumItems > 0, "there are at least %s", text.Count(m.MinimumItems, "item"))
	add(m.MinimumFocusMinutes > 0, "Do Not Disturb lasted %s", text.Count(m.MinimumFocusMinutes, "minute"))
	add(len(m.Sources) > 0, "%s from %s", some(m.MinimumSourceShare), text.List(m.Sources, "or"))
	add(len(m.Intents) > 0, "%s of the kind %s", some(m.MinimumIntentShare), text.List(m.Intents, "or"))
	add(len(m.Urgencies) > 0, "something has the urgency %s", text.List(m.Urgencies, "or"))
	return words
}

// Applies says in words when t is eligible.
func (t *Template) Applies() string {
	if words := t.Match.conditions(); len(words) > 0 {
		return fmt.Sprintf("When %s (priority %d).", text.List(words, "and"), t.Priority)
	}
	return fmt.Sprintf("Always (priority %d).", t.Priority)
}

// Eligible returns the templates whose conditions hold, the best first. There is always one.
func Eligible(all []*Template, s Situation) []*Template {
	eligible := slices.DeleteFunc(slices.Clone(all), func(t *Template) bool { return !t.Usable() || !t.Match.holds(s) })
	slices.SortFunc(eligible, func(a, b *Template) int {
		return cmp.Or(b.Priority-a.Priority, len(b.Match.conditions())-len(a.Match.conditions()), strings.Compare(a.ID, b.ID))
	})
	if len(eligible) == 0 {
		return []*Template{bundled()[General]}
	}
	return eligible
}
