package ical

import (
	"cmp"
	"slices"
	"strings"
)

const (
	// maxPeople bounds the names of one event.
	maxPeople = 20
	// perOccurrence is the work that an occurrence in the span counts as, so that there are not millions.
	perOccurrence = 100
)

// add appends a VEVENT's occurrence at a start, if it overlaps the span and takes place.
func (r *reader) add(events []Event, t timing, start moment, master timing) []Event {
	begin, end := start.instant(), start.zone(start.wall.AddDate(0, 0, t.days)).Add(t.exact)
	if !begin.Before(r.to) || !end.After(r.from) && begin.Before(r.from) {
		return events
	}
	if r.budget -= len(t.properties); cancelled(t.component) || r.declined(t.component) {
		return events
	}
	e := Event{
		UID: t.get("UID").value, Start: begin, End: end, AllDay: start.date,
		Summary: t.text("SUMMARY"), Description: t.text("DESCRIPTION"), Location: t.text("LOCATION"),
		URL: cmp.Or(t.text("CONFERENCE"), t.text("X-GOOGLE-CONFERENCE"), t.text("X-MICROSOFT-SKYPETEAMSMEETINGURL"), t.text("URL")),
	}
	if e.Summary == "" && master.component != nil {
		e.Summary = master.text("SUMMARY")
	}
	for _, p := range slices.Concat(t.all("ORGANIZER"), t.all("ATTENDEE")) {
		name := cmp.Or(p.param("CN"), mailbox(p))
		isPerson := !slices.Contains([]string{"ROOM", "RESOURCE"}, p.param("CUTYPE"))
		if len(e.People) < maxPeople && isPerson && name != "" && !r.isOwner(p) && !slices.Contains(e.People, name) {
			e.People = append(e.People, name)
		}
	}
	return append(events, e)
}

func cancelled(e *component) bool {
	// Outlook leaves a cancelled meeting confirmed, frees its time, and changes its title.
	summary := e.get("SUMMARY").value
	return strings.EqualFold(e.get("STATUS").value, "CANCELLED") ||
		e.get("TRANSP").value == "TRANSPARENT" && (strings.HasPrefix(summary, "Canceled: ") || strings.HasPrefix(summary, "Cancelled: "))
}

func (r *reader) declined(e *component) bool {
	return slices.ContainsFunc(e.all("ATTENDEE"), func(p property) bool { return r.isOwner(p) && strings.EqualFold(p.param("PARTSTAT"), "DECLINED") })
}

// isOwner can tell only where a calendar is named for its owner's address, as Google's are.
func (r *reader) isOwner(p property) bool {
	return r.Name != "" && strings.EqualFold(mailbox(p), r.Name)
}

func mailbox(p property) string {
	if scheme, address, _ := strings.Cut(p.value, ":"); strings.EqualFold(scheme, "mailto") {
		return address
	}
	return p.param("EMAIL")
}
