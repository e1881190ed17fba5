// Package ical reads iCalendar (RFC 5545) as services export it, and says which events fall in a span of time.
package ical

import (
	"bytes"
	"errors"
	"strings"

	"otomo/internal/digest/source/document"
)

// A Calendar is the events of a file.
type Calendar struct {
	// Name is what it calls itself.
	Name string

	// zoneName is the zone of times that name none.
	zoneName string
	events   []*component
	// definitions are the VTIMEZONEs, by their id.
	definitions map[string]*component
}

type component struct {
	kind       string
	properties []property
	children   []*component
}

type property struct {
	name, params, value string
}

// Parse reads a file. charset is what a server called its encoding, if anything.
func Parse(data []byte, charset string) (*Calendar, error) {
	// A fold may split a character of UTF-8, but in UTF-16 it shows only once decoded.
	decoded := document.UTF8(unfold(make([]byte, 0, len(data)), data), charset)
	content := string(unfold(decoded[:0], decoded))
	c := &Calendar{definitions: map[string]*component{}}
	var open []*component
	whole := false
	for line := range strings.FieldsFuncSeq(content, func(r rune) bool { return r == '\n' || r == '\r' }) {
		// Some write a description's line breaks as they are, and one of its lines may be "End: 5 pm".
		switch p := split(line); {
		case p.name == "BEGIN":
			if kind := strings.ToUpper(p.value); len(open) > 0 && isComponent(kind) || kind == "VCALENDAR" {
				open = append(open, &component{kind: kind})
			}
		case len(open) == 0:
		case p.name == "END" && strings.EqualFold(p.value, open[len(open)-1].kind):
			done := open[len(open)-1]
			open, whole = open[:len(open)-1], true
			if c.add(done); len(open) > 0 && open[len(open)-1].kind == "VTIMEZONE" {
				open[len(open)-1].children = append(open[len(open)-1].children, done)
			}
		case used(p.name):
			open[len(open)-1].properties = append(open[len(open)-1].properties, p)
		}
	}
	if len(open) > 0 {
		return nil, errors.New("the calendar is cut short")
	} else if !whole {
		return nil, errors.New("it is not an iCalendar file; use the calendar's address in iCal or ICS format")
	}
	return c, nil
}

func (c *Calendar) add(done *component) {
	switch done.kind {
	case "VEVENT":
		c.events = append(c.events, done)
	case "VTIMEZONE":
		c.definitions[done.text("TZID")] = done
	case "VCALENDAR":
		c.zoneName = done.text("X-WR-TIMEZONE")
		if c.Name = done.text("X-WR-CALNAME"); c.Name == "" {
			c.Name = done.text("NAME")
		}
	}
}

func isComponent(kind string) bool {
	switch kind {
	case "VEVENT", "VTODO", "VJOURNAL", "VFREEBUSY", "VTIMEZONE", "STANDARD", "DAYLIGHT", "VALARM",
		"VAVAILABILITY", "AVAILABLE", "PARTICIPANT", "VLOCATION", "VRESOURCE", "VVENUE":
		return true
	}
	return strings.HasPrefix(kind, "X-")
}

func used(name string) bool {
	switch name {
	case "UID", "SEQUENCE", "STATUS", "TRANSP", "SUMMARY", "DESCRIPTION", "LOCATION", "URL", "ORGANIZER", "ATTENDEE",
		"DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID", "TZID", "TZOFFSETFROM", "TZOFFSETTO",
		"NAME", "X-WR-CALNAME", "X-WR-TIMEZONE", "X-GOOGLE-CONFERENCE", "X-MICROSOFT-SKYPETEAMSMEETINGURL", "CONFERENCE", "X-MICROSOFT-CDO-ALLDAYEVENT":
		return true
	}
	return false
}

// unfold appends data with its folded lines joined. The two may start at the same place.
func unfold(unfolded, data []byte) []byte {
	for {
		end := bytes.IndexAny(data, "\r\n")
		if end < 0 {
			return append(unfolded, data...)
		}
		next := len(data) - len(bytes.TrimLeft(data[end:], "\r\n"))
		if next < len(data) && (data[next] == ' ' || data[next] == '\t') {
			next++
		} else {
			end = next
		}
		unfolded, data = append(unfolded, data[:end]...), data[next:]
	}
}

// cut is [strings.Cut] at a byte that stands outside quotes.
func cut(s string, separator byte) (before, after string) {
	quoted := false
	for i := range len(s) {
		if s[i] == '"' {
			quoted = !quoted
		} else if s[i] == separator && !quoted {
			return s[:i], s[i+1:]
		}
	}
	return s, ""
}

func split(line string) property {
	head, value := cut(line, ':')
	name, params, _ := strings.Cut(head, ";")
	// Some write TZID=(UTC+01:00) Berlin with no quotes.
	if i := strings.LastIndexByte(value, ':'); i >= 0 && strings.Count(params, "(") > strings.Count(params, ")") && strings.Contains(params, "TZID=") {
		params, value = params+":"+value[:i], value[i+1:]
	}
	return property{strings.ToUpper(strings.TrimSpace(name)), params, strings.TrimSpace(value)}
}

func (p property) param(name string) string {
	for rest := p.params; rest != ""; {
		var param string
		param, rest = cut(rest, ';')
		if key, value, _ := strings.Cut(param, "="); strings.EqualFold(key, name) {
			return strings.Trim(value, `"`)
		}
	}
	return ""
}

// get returns the first property with a name, or one with no value.
func (c *component) get(name string) property {
	for _, p := range c.properties {
		if p.name == name {
			return p
		}
	}
	return property{name: name}
}

// all returns the properties with a name.
func (c *component) all(name string) (found []property) {
	for _, p := range c.properties {
		if p.name == name && p.value != "" {
			found = append(found, p)
		}
	}
	return found
}

func (c *component) text(name string) string {
	value := c.get(name).value
	if !strings.Contains(value, `\`) {
		return value
	}
	return strings.NewReplacer(`\n`, "\n", `\N`, "\n", `\,`, ",", `\;`, ";", `\:`, ":", `\"`, `"`, `\\`, `\`).Replace(value)
}
