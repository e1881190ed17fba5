package ical

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"otomo/internal/testenv"
)

// The fortnight of the tests holds Europe's change to summer time, on 28 March.
var from, to = time.Date(2027, 3, 22, 0, 0, 0, 0, time.UTC), time.Date(2027, 4, 7, 0, 0, 0, 0, time.UTC)

func list(content string, from, to time.Time) (string, error) {
	c, err := Parse([]byte(content), "")
	if err != nil {
		return "", err
	}
	events, err := c.Between(from, to)
	var lines []string
	for _, e := range events {
		if e.AllDay {
			lines = append(lines, fmt.Sprint(e.Start.Format("01-02 to "), e.End.Format("01-02 "), e.Summary))
		} else {
			lines = append(lines, fmt.Sprint(e.Start.Format("01-02 15:04-"), e.End.Format("15:04 "), e.Summary))
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n")), err
}

func sample(t testing.TB, name string) string {
	return testenv.Read(t, "testdata/"+name+".ics")
}

// calendarOf wraps events, whose lines are parted by spaces.
func calendarOf(events ...string) string {
	return "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:1\n" + strings.ReplaceAll(strings.Join(events, " END:VEVENT BEGIN:VEVENT UID:1 "), " ", "\n") + "\nEND:VEVENT\nEND:VCALENDAR"
}

func TestAZoneMayBeNamedForItsOffset(t *testing.T) {
	for zone, want := range map[string]string{"GMT+0530": "04:30", `"UTC-08:00"`: "18:00"} {
		if got, err := list(calendarOf("DTSTART;TZID="+zone+":20270323T100000"), from, to); !strings.HasPrefix(got, "03-23 "+want) {
			t.Errorf("in %s: %q, %v", zone, got, err)
		}
	}
}

func TestTheBareLinesOfADescriptionNeitherOpenNorCloseAnything(t *testing.T) {
	for _, lines := range []string{"Begin:noon", "End:17:00", "Begin:10:00 End:17:00"} {
		got, err := list(calendarOf("DESCRIPTION:Programme "+lines+" DTSTART:20270323T100000Z SUMMARY:Fair"), from, to)
		if want := "03-23 10:00-10:00 Fair"; got != want || err != nil {
			t.Errorf("with %s: %q, %v", lines, got, err)
		}
	}
}

func TestExportsOfEachServiceReadTheSameHoweverTheyAreSaved(t *testing.T) {
	for name, want := range map[string]string{
		"google": `03-22 08:30-08:45 Stand-up
03-23 to 03-24 Renzo’s birthday
03-25 13:00-13:15 Stand-up (moved)
03-29 07:30-07:45 Stand-up`,
		"outlook": `03-23 09:00-10:00 Jour fixe für Dächer
03-24 16:00-16:30 Call with Seattle
03-26 to 03-27 Office closed
03-29 to 03-30 Office closed
03-30 08:00-09:00 Jour fixe für Dächer
03-31 06:00-06:30 Month end
04-06 08:00-09:00 Jour fixe für Dächer`,
		"icloud": `03-19 to 03-24 Café trip
03-25 22:00-23:00 Choir
03-30 07:00-07:00 Pills`,
		"fastmail": `03-23 12:00-12:45 Site visit
03-27 01:30-02:30 Night check
03-28 01:30-02:30 Night check
03-29 00:30-01:30 Night check
04-01 06:00-08:00 Site visit`,
	} {
		clean := sample(t, name)
		crlf := strings.ReplaceAll(clean, "\n", "\r\n")
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
		windows, _ := charmap.Windows1252.NewEncoder().String(crlf)
		var folded strings.Builder
		for line := range strings.Lines(string(unfold(nil, []byte(clean)))) {
			for part := range slices.Chunk([]byte(strings.TrimSuffix(line, "\n")), 3) { // which splits characters too
				folded.WriteString(string(part) + "\r\n\t")
			}
			folded.WriteString("\r\n")
		}
		for form, content := range map[string]string{
			"clean": clean, "CRLF": crlf, "CR": strings.ReplaceAll(clean, "\n", "\r"), "a BOM": "\ufeff" + crlf, "UTF-16": utf16, "Windows-1252": windows,
			"blank lines": "\n" + strings.ReplaceAll(clean, "\n", "\n\n"), "folds everywhere": folded.String(), "no last line end": strings.TrimSpace(crlf),
			"lower case": strings.NewReplacer("BEGIN:VEVENT", "begin:vevent", "DTSTART", "dtstart", "TZID=", "tzid=", "FREQ=WEEKLY", "freq=weekly").Replace(clean),
			"twice over": clean + clean,
		} {
			if got, err := list(content, from, to); got != want || err != nil {
				t.Errorf("%s with %s: %v\n%s", name, form, err, got)
			}
		}
	}
}

func TestAnEventHasItsPeoplePlaceAndLink(t *testing.T) {
	c, err := Parse([]byte(sample(t, "google")), "")
	testenv.Must(t, err)
	events, err := c.Between(from, to)
	testenv.Must(t, err)
	e := events[0]
	if got := fmt.Sprintf("%q %s %s %.32s", e.People, e.Location, e.URL, e.Description); got != `["Ilka Søndergaard"] Büro; 2. Stock https://meet.google.com/abc-defg-hij What moved, and what is blocked.` {
		t.Error(got)
	}
}

// The expected dates are those of the examples in RFC 5545, section 3.8.5.3, where it has one.
func TestRules(t *testing.T) {
	for _, c := range []struct{ start, rule, want string }{
		{"19970902", "FREQ=DAILY;INTERVAL=10;COUNT=5", "970902 970912 970922 971002 971012"},
		{"19970901", "FREQ=WEEKLY;INTERVAL=2;UNTIL=19970920T000000Z;WKST=SU;BYDAY=MO,WE,FR", "970901 970903 970905 970915 970917 970919"},
		{"19970805", "FREQ=WEEKLY;INTERVAL=2;COUNT=4;BYDAY=TU,SU;WKST=MO", "970805 970810 970819 970824"},
		{"19970805", "FREQ=WEEKLY;INTERVAL=2;COUNT=4;BYDAY=TU,SU;WKST=SU", "970805 970817 970819 970831"},
		{"19970907", "FREQ=MONTHLY;INTERVAL=2;COUNT=4;BYDAY=1SU,-1SU", "970907 970928 971102 971130"},
		{"19970928", "FREQ=MONTHLY;BYMONTHDAY=-3;COUNT=3", "970928 971029 971128"},
		{"19970101", "FREQ=YEARLY;INTERVAL=3;COUNT=5;BYYEARDAY=1,100,200", "970101 970410 970719 000101 000409"},
		{"19970519", "FREQ=YEARLY;BYDAY=20MO;COUNT=3", "970519 980518 990517"},
		{"19970512", "FREQ=YEARLY;BYWEEKNO=20;BYDAY=MO;COUNT=3", "970512 980511 990517"},
		{"19961105", "FREQ=YEARLY;INTERVAL=4;BYMONTH=11;BYDAY=TU;BYMONTHDAY=2,3,4,5,6,7,8;COUNT=3", "961105 001107 041102"},
		{"19970929", "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-2;COUNT=3", "970929 971030 971127"},
		{"20070115", "FREQ=MONTHLY;BYMONTHDAY=15,30;COUNT=5", "070115 070130 070215 070315 070330"},
		{"19970902", "FREQ=HOURLY;INTERVAL=12;UNTIL=19970903", "970902 970902 970903 970903"},
		{"20000229", "FREQ=YEARLY;COUNT=3", "000229 040229 080229"},
		{"20000131", "FREQ=MONTHLY;COUNT=3;", "000131 000331 000531"},
		{"20000101", "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30;COUNT=3", "000101"},
	} {
		calendar, err := Parse([]byte(calendarOf("DTSTART:"+c.start+"T090000Z RRULE:"+c.rule)), "")
		testenv.Must(t, err)
		events, err := calendar.Between(from.AddDate(-35, 0, 0), from)
		var got []string
		for _, e := range events {
			got = append(got, e.Start.Format("060102"))
		}
		if strings.Join(got, " ") != c.want || err != nil {
			t.Errorf("%s gives %v, %v", c.rule, got, err)
		}
	}
}

func TestExceptions(t *testing.T) {
	const weekly = "DTSTART;TZID=Europe/Berlin:20270301T100000 DURATION:PT1H RRULE:FREQ=WEEKLY SUMMARY:A"
	for name, c := range map[string]struct {
		events []string
		want   string
	}{
		"an EXDATE in UTC":     {[]string{weekly + " EXDATE:20270329T080000Z"}, "03-22 09:00-10:00 A\n04-05 08:00-09:00 A"},
		"an EXDATE as a date":  {[]string{weekly + " EXDATE;VALUE=DATE:20270329,20270405"}, "03-22 09:00-10:00 A"},
		"a cancelled series":   {[]string{weekly + " STATUS:CANCELLED", "RECURRENCE-ID:20270329T080000Z DTSTART:20270330T080000Z"}, ""},
		"a bare cancellation":  {[]string{weekly, "RECURRENCE-ID:20270329T080000Z STATUS:CANCELLED"}, "03-22 09:00-10:00 A\n04-05 08:00-09:00 A"},
		"one moved out of it":  {[]string{weekly, "RECURRENCE-ID:20270322T090000Z DTSTART:20270101T090000Z"}, "03-29 08:00-09:00 A\n04-05 08:00-09:00 A"},
		"one moved in to it":   {[]string{"DTSTART:20260101T090000Z RRULE:FREQ=DAILY;COUNT=2 SUMMARY:A", "RECURRENCE-ID:20260102T090000Z DTSTART:20270323T090000Z"}, "03-23 09:00-09:00 A"},
		"one with no series":   {[]string{"RECURRENCE-ID:20270322T090000Z DTSTART:20270323T090000Z SUMMARY:B"}, "03-23 09:00-09:00 B"},
		"the higher SEQUENCE":  {[]string{"SEQUENCE:2 DTSTART:20270324T090000Z SUMMARY:New", "SEQUENCE:1 DTSTART:20270323T090000Z SUMMARY:Old"}, "03-24 09:00-09:00 New"},
		"a zone behind a path": {[]string{"DTSTART;TZID=/mozilla.org/20070129_1/Europe/Berlin:20270323T090000 SUMMARY:A"}, "03-23 08:00-08:00 A"},
		"junk long ago":        {[]string{"DTSTART;TZID=Nowhere:20090323T090000 SUMMARY:A"}, ""},
		"one moved, then deleted": {
			[]string{weekly + " SEQUENCE:2 EXDATE:20270322T090000Z,20270329T080000Z", "SEQUENCE:1 RECURRENCE-ID:20270322T090000Z DTSTART:20270323T090000Z"}, "04-05 08:00-09:00 A",
		},
		"one moved, and the series then cut short": {
			[]string{"SEQUENCE:2 DTSTART:20270301T090000Z RRULE:FREQ=WEEKLY;UNTIL=20270320", "SEQUENCE:1 RECURRENCE-ID:20270322T090000Z DTSTART:20270323T090000Z"}, "",
		},
		"all shifted over a change of clocks": {
			[]string{weekly, "RECURRENCE-ID;RANGE=THISANDFUTURE:20270322T090000Z DTSTART:20270329T080000Z SUMMARY:B"}, "03-29 08:00-08:00 B\n04-05 08:00-08:00 B",
		},
		"this and those after": {
			[]string{weekly, "RECURRENCE-ID;RANGE=THISANDFUTURE:20270315T090000Z DTSTART:20270316T110000Z DURATION:PT30M SUMMARY:B"},
			"03-23 11:00-11:30 B\n03-30 10:00-10:30 B\n04-06 10:00-10:30 B",
		},
	} {
		if got, err := list(calendarOf(c.events...), from, to); got != c.want || err != nil {
			t.Errorf("%s: %v\n%s", name, err, got)
		}
	}
}

func TestWhatCannotBeReadIsAnErrorAndNeverAnEmptyDay(t *testing.T) {
	for content, want := range map[string]string{
		"":                             "not an iCalendar file",
		"<html>Sign in</html>":         "not an iCalendar file",
		sample(t, "google")[:1500]:     "cut short",
		calendarOf("DTSTART:tomorrow"): `"tomorrow" is no date`,
		calendarOf("DTSTART;TZID=Nowhere:20270323T090000"):                           `zone "Nowhere"`,
		calendarOf("DTSTART:20200101T090000Z RRULE:FREQ=YEARLY;RSCALE=HEBREW"):       "RSCALE=HEBREW",
		calendarOf("DTSTART:19700101T090000Z RRULE:FREQ=MINUTELY;COUNT=99999999999"): "too often",
	} {
		if _, err := list(content, from, to); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: %v, want %q", content, err, want)
		}
	}
}

func TestAZoneFromTheFileAgreesWithTheSystemsAtEveryHalfHour(t *testing.T) {
	c, err := Parse([]byte(sample(t, "outlook")+sample(t, "icloud")), "")
	testenv.Must(t, err)
	r := &reader{Calendar: c, from: from, to: to, budget: maxWork}
	for id, name := range map[string]string{
		"W. Europe Standard Time": "Europe/Berlin", "(UTC+10:00) Canberra, Melbourne, Sydney": "Australia/Sydney", "America/New_York": "America/New_York",
	} {
		defined, system := r.defined(c.definitions[id]), load(name)
		for wall := from.AddDate(-1, 0, 0); wall.Before(from); wall = wall.Add(30 * time.Minute) {
			if !defined(wall).Equal(system(wall)) {
				t.Fatalf("%v in %s is %v, not %v", wall, id, defined(wall), system(wall))
			}
		}
	}
}

func TestSkippingThePastGivesWhatCountingThroughItGives(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	for range 150 {
		rule := fmt.Sprint("FREQ=", pick("DAILY", "WEEKLY", "MONTHLY", "YEARLY"), ";INTERVAL=", 1+random.IntN(4), ";WKST=", pick("MO", "SU"),
			pick("", ";BYDAY=MO,SU", ";BYDAY=-1WE", ";BYMONTHDAY=1,-1", ";BYMONTH=3,4", ";BYDAY=TU,FR;BYSETPOS=-1", ";BYHOUR=2,23"))
		event := "DTSTART;TZID=Europe/Berlin:" + from.Add(-time.Duration(random.IntN(20_000))*time.Hour).Format("20060102T150405") + " RRULE:" + rule
		skipped, err := list(calendarOf(event), from, to)
		testenv.Must(t, err)
		if counted, _ := list(calendarOf(event+";COUNT=100000"), from, to); counted != skipped {
			t.Fatalf("%s:\n%s\nis not\n%s", event, skipped, counted)
		}
	}
}

func FuzzBetween(f *testing.F) {
	for _, name := range []string{"google", "outlook", "icloud", "fastmail"} {
		f.Add([]byte(sample(f, name)))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		c, err := Parse(content, "")
		if err != nil {
			return
		}
		events, _ := c.Between(from, to)
		for _, e := range events {
			if !e.Start.Before(to) || e.End.Before(from) {
				t.Errorf("%+v is outside the span", e)
			}
		}
	})
}
