package ical

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// maxWork bounds the days and times that are looked at for one calendar.
const maxWork = 2_000_000

// An Event is one occurrence.
type Event struct {
	UID string
	// An all-day event runs from midnight to midnight in the user's zone.
	Start, End time.Time
	AllDay     bool

	Summary, Description, Location, URL string
	// People are the names of the organiser and the attendees.
	People []string
}

// A reader works out one span of a calendar.
type reader struct {
	*Calendar
	from, to        time.Time
	local, floating zone
	zones           map[string]zone
	budget          int
}

// A moment is a stamp in its zone.
type moment struct {
	stamp
	zone zone
}

func (m moment) instant() time.Time { return m.zone(m.wall) }

// Between returns the events that overlap a span, the earliest first, in from's zone.
// It leaves out those that were cancelled or declined. With an error about one event, it still returns the others.
func (c *Calendar) Between(from, to time.Time) (events []Event, err error) {
	r := &reader{Calendar: c, from: from.UTC(), to: to.UTC(), local: located(from.Location()), zones: map[string]zone{}, budget: maxWork}
	if r.floating, _ = r.zoneNamed(c.zoneName); r.floating == nil {
		r.floating = r.local
	}
	var uids []string
	series := map[string][]*component{}
	for i, e := range c.events {
		uid := cmp.Or(e.get("UID").value, fmt.Sprint("\x00", i))
		if series[uid] == nil {
			uids = append(uids, uid)
		}
		series[uid] = append(series[uid], e)
	}
	for _, uid := range uids {
		if found, failed := r.series(series[uid]); failed != nil {
			// Its title is left out, since an error is shown whatever the privacy mode.
			err = cmp.Or(err, fmt.Errorf("the event that starts %.20s cannot be read: %w", series[uid][0].get("DTSTART").value, failed))
		} else {
			events = append(events, found...)
		}
	}
	for i := range events {
		events[i].Start, events[i].End = events[i].Start.In(from.Location()), events[i].End.In(from.Location())
	}
	slices.SortStableFunc(events, func(a, b Event) int { return a.Start.Compare(b.Start) })
	return events, err
}

func (r *reader) moment(p property, value string) (m moment, err error) {
	m.stamp, err = parseStamp(value)
	switch id := p.param("TZID"); {
	case err != nil:
	case m.date:
		m.zone = r.local
	case m.utc:
		m.zone = utc
	case id == "":
		m.zone = r.floating
	default:
		m.zone, err = r.zoneNamed(id)
	}
	return m, err
}

// A timing is when a VEVENT starts, and how long it lasts.
type timing struct {
	*component
	start moment
	length
}

func (r *reader) timing(e *component) (t timing, err error) {
	t.component = e
	start, finish := e.get("DTSTART"), e.get("DTEND")
	if t.start, err = r.moment(start, start.value); err != nil {
		return t, err
	}
	// Outlook gives some all-day events a time and a zone.
	if strings.EqualFold(e.get("X-MICROSOFT-CDO-ALLDAYEVENT").value, "TRUE") && !t.start.date {
		t.start = moment{stamp{wall: dateOf(t.start.stamp), date: true}, r.local}
	}
	if finish.value != "" {
		end, err := r.moment(finish, finish.value)
		if err != nil {
			return t, err
		}
		if t.start.date {
			t.days = int(dateOf(end.stamp).Sub(t.start.wall) / day)
		} else {
			t.exact = max(0, end.instant().Sub(t.start.instant()))
		}
	} else if duration := e.get("DURATION").value; duration != "" {
		t.length, err = parseLength(duration)
	}
	if t.start.date && t.exact == 0 {
		t.days = max(t.days, 1)
	}
	return t, err
}

// dateOf returns the day that a stamp stands for. One in UTC is some zone's midnight.
func dateOf(s stamp) time.Time {
	if s.utc {
		return s.wall.Round(day)
	}
	return s.wall.Truncate(day)
}

// slot names the occurrence of this series that a moment means.
func (t timing) slot(m moment) int64 {
	switch {
	case t.start.date:
		return dateOf(m.stamp).Unix()
	case m.date:
		return t.start.zone(m.wall.Add(t.start.wall.Sub(t.start.wall.Truncate(day)))).Unix()
	}
	return m.instant().Unix()
}

// endsBefore reports that a series is over by a moment.
func (t timing) endsBefore(m moment) bool {
	rule, err := parseRule(t.get("RRULE").value)
	return err == nil && t.get("RDATE").value == "" && !rule.allows(m.wall, m.zone)
}

// An override is a VEVENT that takes the place of one occurrence, or of all from that one on.
type override struct {
	timing
	of     moment
	onward bool
}

// series returns the occurrences of the VEVENTs that share a UID.
func (r *reader) series(parts []*component) (events []Event, err error) {
	if len(parts) == 1 && r.isFar(parts[0]) {
		return nil, nil
	}
	slices.SortStableFunc(parts, func(a, b *component) int { return cmp.Compare(sequence(a), sequence(b)) })
	var master timing
	var overrides []override
	for _, e := range parts {
		id := e.get("RECURRENCE-ID")
		if e.get("DTSTART").value == "" {
			if id.value == "" {
				continue
			}
			e = &component{properties: append([]property{{"DTSTART", id.params, id.value}}, e.properties...)} // as in a bare cancellation
		}
		t, err := r.timing(e)
		o := override{timing: t, onward: strings.EqualFold(id.param("RANGE"), "THISANDFUTURE")}
		if err == nil && id.value != "" {
			o.of, err = r.moment(id, id.value)
		}
		if err != nil {
			return nil, err
		}
		if id.value == "" {
			master = t
		} else {
			overrides = append(overrides, o)
		}
	}
	if master.component != nil && cancelled(master.component) {
		return nil, nil
	}
	return r.expand(master, overrides)
}

func sequence(e *component) int {
	n, _ := strconv.Atoi(e.get("SEQUENCE").value) // none is 0
	return n
}

// isFar reports that an event happens once, and surely not in the span. Whatever else is wrong with it does not matter.
func (r *reader) isFar(e *component) bool {
	start, err := parseStamp(e.get("DTSTART").value)
	if err != nil || e.get("RRULE").value != "" || e.get("RDATE").value != "" {
		return false
	}
	end, err := parseStamp(e.get("DTEND").value)
	if lasts, failed := parseLength(cmp.Or(e.get("DURATION").value, "P1D")); err != nil && failed == nil {
		end.wall = start.wall.AddDate(0, 0, lasts.days).Add(lasts.exact)
	}
	past := r.from.Add(-2 * day)
	return start.wall.After(r.to.Add(day)) || start.wall.Before(past) && end.wall.Before(past)
}

// expand returns the occurrences of a master, which an invitation to single ones lacks, with its overrides.
func (r *reader) expand(master timing, overrides []override) (events []Event, err error) {
	slot, taken := func(m moment) int64 { return m.instant().Unix() }, map[int64]bool{}
	var excluded []timing
	if master.component != nil {
		slot = master.slot
		if excluded, err = r.dates(master, "EXDATE"); err != nil {
			return nil, err
		}
	}
	deleted := map[int64]bool{}
	for _, t := range excluded {
		deleted[slot(t.start)] = true
	}
	var onward []override
	reach := master.span()
	for _, o := range slices.Backward(overrides) { // the latest revision first
		// Some clients leave an override behind when they delete its occurrence.
		stale := master.component != nil && sequence(o.component) < sequence(master.component) && (deleted[slot(o.of)] || master.endsBefore(o.of))
		if stale || taken[slot(o.of)] {
			continue
		}
		if taken[slot(o.of)], events = true, r.add(events, o.timing, o.start, master); o.onward {
			onward, reach = append(onward, o), max(reach, o.span()+o.start.instant().Sub(o.of.instant()).Abs())
		}
	}
	if master.component == nil {
		return events, nil
	}
	maps.Copy(taken, deleted)
	slices.SortFunc(onward, func(a, b override) int { return cmp.Compare(slot(b.of), slot(a.of)) })
	occurrences, err := r.occurrences(master, reach)
	for _, t := range occurrences {
		at := slot(t.start)
		if r.budget -= len(onward); r.budget < 0 {
			return nil, errTooMuch
		} else if taken[at] {
			continue
		}
		taken[at] = true
		start := t.start
		if i := slices.IndexFunc(onward, func(o override) bool { return slot(o.of) < at }); i >= 0 {
			shift := start.zone.wall(onward[i].start.instant()).Sub(start.zone.wall(onward[i].of.instant()))
			t, start.wall = onward[i].timing, start.wall.Add(shift)
		}
		events = r.add(events, t, start, master)
	}
	return events, err
}

func (l length) span() time.Duration {
	return time.Duration(min(l.days, 36500))*day + min(l.exact, 36500*day)
}

// occurrences returns a master's starts that are within reach of the span, and maybe others.
func (r *reader) occurrences(master timing, reach time.Duration) ([]timing, error) {
	all, err := r.dates(master, "RDATE")
	if err != nil {
		return nil, err
	}
	all = append(all, master)
	for _, p := range master.all("RRULE") {
		rule, err := parseRule(p.value)
		if err != nil {
			return nil, err
		}
		walls, err := rule.between(master.start.wall, master.start.zone, r.from.Add(-reach-day), r.to.Add(reach+day), &r.budget)
		if r.budget -= perOccurrence * len(walls); err != nil || r.budget < 0 {
			return nil, errTooMuch
		}
		for _, wall := range walls {
			t := master
			t.start.wall = wall
			all = append(all, t)
		}
	}
	return all, nil
}

// dates returns a master at each date of its RDATEs or EXDATEs.
func (r *reader) dates(master timing, name string) (list []timing, err error) {
	for _, p := range master.all(name) {
		for value := range strings.FieldsFuncSeq(p.value, func(r rune) bool { return r == ',' }) {
			t := master
			start, end, isPeriod := strings.Cut(value, "/")
			if t.start, err = r.moment(p, start); err != nil {
				return nil, err
			}
			switch until, notDate := r.moment(p, end); {
			case master.start.date:
				t.start = moment{stamp{wall: dateOf(t.start.stamp), date: true}, r.local}
			case t.start.date:
				t.start = moment{stamp{wall: time.Unix(master.slot(t.start), 0).UTC()}, utc}
			case isPeriod && notDate == nil:
				t.length = length{exact: until.instant().Sub(t.start.instant())}
			case isPeriod:
				if t.length, err = parseLength(end); err != nil {
					return nil, err
				}
			case !t.start.utc && p.param("TZID") == "":
				t.start.zone = master.start.zone
			}
			list = append(list, t)
		}
	}
	return list, nil
}
