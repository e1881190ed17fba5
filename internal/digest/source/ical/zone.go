package ical

import (
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const day = 24 * time.Hour

//go:embed windows.txt
var windowsZones string

// A zone returns the instant at which clocks there show a wall time. A wall time is held as if it
// were UTC. One that comes twice is the first, and one that is skipped has the offset from before the gap.
type zone func(wall time.Time) time.Time

// wall returns what clocks there show at an instant. Each round corrects the last one's guess.
func (z zone) wall(instant time.Time) time.Time {
	wall := instant
	for range 2 {
		wall = wall.Add(instant.Sub(z(wall)))
	}
	return wall
}

func utc(wall time.Time) time.Time { return wall }

func located(place *time.Location) zone {
	offsetAt := func(t time.Time) time.Duration {
		_, seconds := t.In(place).Zone()
		return time.Duration(seconds) * time.Second
	}
	return func(wall time.Time) time.Time {
		before, after := offsetAt(wall.Add(-day)), offsetAt(wall.Add(day))
		if offsetAt(wall.Add(-before)) != before && offsetAt(wall.Add(-after)) == after {
			return wall.Add(-after)
		}
		return wall.Add(-before)
	}
}

// zoneNamed prefers the system's database, which is newer than a file's copy and knows the past.
func (r *reader) zoneNamed(id string) (zone, error) {
	if z := r.zones[id]; z != nil {
		return z, nil
	}
	z := load(id)
	if definition := r.definitions[id]; z == nil && definition != nil {
		z = r.defined(definition)
	}
	for line := range strings.Lines(windowsZones) {
		if name, known, _ := strings.Cut(strings.TrimSpace(line), "\t"); z == nil && strings.EqualFold(name, id) {
			z = load(known)
		}
	}
	for rest, more := id, len(id) < 200; z == nil && more; { // as in /mozilla.org/20070129_1/Europe/Berlin
		if _, rest, more = strings.Cut(rest, "/"); strings.Contains(rest, "/") {
			z = load(rest)
		}
	}
	if offset, err := parseOffset(strings.TrimPrefix(strings.TrimPrefix(id, "GMT"), "UTC")); z == nil && err == nil { // as in GMT+0530
		z = func(wall time.Time) time.Time { return wall.Add(-offset) }
	}
	if z == nil {
		return nil, fmt.Errorf("the time zone %.60q is neither known nor defined in the file", id)
	}
	r.zones[id] = z
	return z, nil
}

func load(name string) zone {
	place, err := time.LoadLocation(name)
	if err != nil || name == "" || name == "Local" {
		return nil
	}
	return located(place)
}

// A transition is a change of offset, and the first wall time to which it applies.
type transition struct {
	wall     time.Time
	from, to time.Duration
}

// defined returns the zone of a VTIMEZONE, which is right near the reader's span, or nil.
func (r *reader) defined(definition *component) zone {
	var changes []transition
	for _, observance := range definition.children {
		from, fromErr := parseOffset(observance.get("TZOFFSETFROM").value)
		to, toErr := parseOffset(observance.get("TZOFFSETTO").value)
		start, startErr := parseStamp(observance.get("DTSTART").value)
		onsets, err := r.onsets(observance, start.wall, from)
		if errors.Join(fromErr, toErr, startErr, err) != nil {
			return nil
		}
		for _, onset := range onsets {
			changes = append(changes, transition{onset.Add(max(0, to-from)), from, to})
		}
	}
	if len(changes) == 0 {
		return nil
	}
	slices.SortStableFunc(changes, func(a, b transition) int { return a.wall.Compare(b.wall) })
	return func(wall time.Time) time.Time {
		next, _ := slices.BinarySearchFunc(changes, wall.Add(time.Nanosecond), func(t transition, wall time.Time) int { return t.wall.Compare(wall) })
		if next == 0 {
			return wall.Add(-changes[0].from)
		}
		return wall.Add(-changes[next-1].to)
	}
}

// onsets returns when an observance begins. Of a rule's, which Outlook starts in 1601,
// it returns those of the years around the span, or of the rule's last years.
func (r *reader) onsets(observance *component, start time.Time, offset time.Duration) ([]time.Time, error) {
	onsets := []time.Time{start}
	for _, p := range observance.all("RDATE") {
		for value := range strings.SplitSeq(p.value, ",") {
			s, err := parseStamp(value)
			if err != nil {
				return nil, err
			}
			onsets = append(onsets, s.wall)
		}
	}
	for _, p := range observance.all("RRULE") {
		rule, err := parseRule(p.value)
		if err != nil {
			return nil, err
		}
		from := r.from
		if !rule.until.wall.IsZero() && rule.until.wall.Before(from) {
			from = rule.until.wall
		}
		walls, err := rule.between(start, func(wall time.Time) time.Time { return wall.Add(-offset) }, from.AddDate(-2, 0, 0), r.to.AddDate(1, 0, 0), &r.budget)
		if err != nil {
			return nil, err
		}
		onsets = append(onsets, walls...)
	}
	return onsets, nil
}

func parseOffset(value string) (time.Duration, error) {
	value = strings.ReplaceAll(value, ":", "")
	t, err := time.Parse("-070000", (value + "00")[:min(7, len(value)+2)])
	_, seconds := t.Zone()
	return time.Duration(seconds) * time.Second, err
}

// A stamp is a date, or a date and a time, as written.
type stamp struct {
	wall      time.Time
	date, utc bool
}

func parseStamp(value string) (s stamp, err error) {
	digits := strings.Map(func(r rune) rune {
		if r == '-' || r == ':' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToUpper(value))
	digits, s.utc = strings.CutSuffix(digits, "Z")
	layout := "20060102T150405"
	if s.date = len(digits) == len("20060102"); s.date || len(digits) == len("20060102T1504") {
		layout = layout[:len(digits)]
	}
	if s.wall, err = time.Parse(layout, digits); err != nil {
		return s, fmt.Errorf("%.40q is no date", value)
	}
	return s, nil
}

// A length is whole days, which follow the clock, and then an exact time.
type length struct {
	days  int
	exact time.Duration
}

var durationForm = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([+-]?)P(?:(\d{1,4})W)?(?:(\d{1,5})D)?(?:T(?:(\d{1,6})H)?(?:(\d{1,7})M)?(?:(\d{1,9})S)?)?$`)
})

func parseLength(value string) (length, error) {
	m := durationForm().FindStringSubmatch(strings.ToUpper(value))
	if m == nil {
		return length{}, fmt.Errorf("%.40q is no duration", value)
	} else if m[1] == "-" {
		return length{}, nil
	}
	n := func(i int) int {
		number, _ := strconv.Atoi(m[i]) // a part that is left out is 0
		return number
	}
	return length{7*n(2) + n(3), time.Duration(3600*n(4)+60*n(5)+n(6)) * time.Second}, nil
}
