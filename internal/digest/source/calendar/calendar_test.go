package calendar

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"otomo/internal/digest/source/sourcetest"
	"otomo/internal/sys/web/webtest"
	"otomo/internal/testenv"
)

func calendarOf(lines ...string) string {
	return "BEGIN:VCALENDAR\nBEGIN:VEVENT\n" + strings.Join(lines, "\n") + "\nEND:VEVENT\nEND:VCALENDAR\n"
}

func TestAMeetingIsToldInTheUsersZoneWithoutItsDiallingInstructions(t *testing.T) {
	google, err := filepath.Abs("../ical/testdata/google.ics")
	testenv.Must(t, err)
	r := sourcetest.New(t, New(webtest.New(t).Public()), google, google)
	r.Now = time.Date(2027, 3, 22, 1, 0, 0, 0, time.FixedZone("", 9*3600))
	it := r.Yields("Stand-up").Items[0]
	if want := "Mon 22 Mar 17:30–17:45 · Büro; 2. Stock · with Ilka Søndergaard\nWhat moved, and what is blocked."; it.Body != want || it.Open.URL != "https://meet.google.com/abc-defg-hij" {
		t.Errorf("%+v", it)
	}
	r.Now = r.Now.AddDate(0, 0, 1)
	if it := r.Yields("Renzo’s birthday").Items[0]; !it.Starts.IsZero() || it.Body != "All day, Tue 23 Mar" {
		t.Errorf("an all-day event is no appointment: %+v", it)
	}
}

func TestAMeetingIsGoneWhenItMovesAndNotWhenItsCalendarCannotBeRead(t *testing.T) {
	bin := testenv.NewBin(t)
	file := bin.Write("work/a.ics", calendarOf("UID:a", "DTSTART:20270322T120000Z", "SUMMARY:Survey"))
	bin.Write("work/home/b.ICS", calendarOf("UID:b", "DTSTART:20270322T130000Z", "SUMMARY:Dentist"))
	r := sourcetest.New(t, New(webtest.New(t).Public()), filepath.Dir(file))
	id := r.Yields("Survey", "Dentist").Items[0].ID

	testenv.Must(t, os.WriteFile(file, []byte("BEGIN:VCALENDAR"), 0o600))
	for range 2 {
		if found := r.Fails("A: a.ics: the calendar is cut short"); found.Gone(id) || sourcetest.Titles(found) != "Dentist" {
			t.Errorf("a broken file cancelled its meeting, or held up another: %+v", found)
		}
	}
	bin.Write("work/a.ics", calendarOf("UID:a", "DTSTART:20270322T150000Z", "SUMMARY:Survey"))
	if found := r.Yields("Survey", "Dentist"); !found.Gone(id) || found.Gone(found.Items[0].ID) {
		t.Error("the old time still stands, or the new one does not")
	}
}
