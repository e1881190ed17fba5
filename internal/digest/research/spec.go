package research

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"otomo/internal/api"
	"otomo/internal/digest/say"
	"otomo/internal/sys/text"
	"otomo/internal/sys/web"
	"otomo/internal/tools"
)

const (
	maxTopics   = 16
	maxSources  = 8
	maxName     = 80
	maxQuestion = 1000

	day = 24 * time.Hour
	// baselineWindow is how far back a first run looks, unless the topic's window is longer.
	baselineWindow = 30 * day
)

func cadences() []string { return []string{"hourly", "six-hourly", "daily", "weekly"} }
func depths() []string   { return []string{"focused", "broad", "deep"} }
func windows() []string  { return []string{"day", "week", "month", "anytime"} }

func defaults() api.TopicSpec {
	return api.TopicSpec{Cadence: "daily", Depth: "broad", Window: "month", Sources: []string{}}
}

// A depth is what one run may use.
type depth struct {
	searches, pages int
	// corpus bounds the characters of all pages together, and time their gathering.
	corpus int
	time   time.Duration
	weight int
}

func (t *topic) depth() depth {
	return map[string]depth{
		"focused": {4, 12, 120_000, 90 * time.Second, 1},
		"broad":   {10, 30, 300_000, 3 * time.Minute, 2},
		"deep":    {20, 60, 480_000, 5 * time.Minute, 4},
	}[t.Depth]
}

func (t *topic) interval() time.Duration {
	return map[string]time.Duration{"hourly": time.Hour, "six-hourly": 6 * time.Hour, "daily": day, "weekly": 7 * day}[t.Cadence]
}

// since returns the earliest date of a run's evidence, or zero for any.
func (t *topic) since(now time.Time, baseline bool) time.Time {
	window := map[string]time.Duration{"day": day, "week": 7 * day, "month": 30 * day}[t.Window]
	switch {
	case baseline && window == 0:
		return time.Time{}
	case baseline:
		return now.Add(-baselineWindow)
	case window == 0 || now.Sub(t.Good) < window:
		return earlier(t.Good, now)
	}
	return now.Add(-window)
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// tidy returns a spec with its defaults and in its one spelling, or says what is wrong with it.
func tidy(s api.TopicSpec) (api.TopicSpec, error) {
	s.Question = text.Line(s.Question, maxQuestion+1)
	s.Name = cmp.Or(text.Line(s.Name, maxName+1), text.Cut(s.Question, maxName/2))
	switch {
	case s.Question == "":
		return s, errors.New("a topic needs a question")
	case utf8.RuneCountInString(s.Question) > maxQuestion:
		return s, fmt.Errorf("a question may have %d characters at most", maxQuestion)
	case utf8.RuneCountInString(s.Name) > maxName:
		return s, fmt.Errorf("a name may have %d characters at most", maxName)
	}
	pick := func(what string, value *string, usual string, known []string) error {
		*value = cmp.Or(strings.ToLower(strings.TrimSpace(*value)), usual)
		return say.OneOf(what, []string{*value}, known)
	}
	usual := defaults()
	err := cmp.Or(pick("cadence", &s.Cadence, usual.Cadence, cadences()), pick("depth", &s.Depth, usual.Depth, depths()), pick("window", &s.Window, usual.Window, windows()))
	if err == nil {
		s.Sources, err = tidySources(s.Sources)
	}
	return s, err
}

func tidySources(given []string) ([]string, error) {
	sources := []string{}
	for word := range strings.FieldsSeq(strings.Join(given, " ")) {
		u, err := tools.Site(strings.TrimSuffix(word, ","))
		if err == nil {
			u.Fragment = ""
			_, err = web.ParseHTTPS(u.String())
		}
		if err != nil {
			return nil, fmt.Errorf("a source is wrong: %w", err)
		}
		if !slices.Contains(sources, u.String()) {
			sources = append(sources, u.String())
		}
		if len(sources) > maxSources {
			return nil, fmt.Errorf("a topic may have %d preferred sources at most", maxSources)
		}
	}
	return sources, nil
}
