package digest

import (
	"database/sql"
	"errors"
	"fmt"
	"testing"
	"time"
	_ "time/tzdata" // for a machine with only Go

	"otomo/internal/api"
	"otomo/internal/digest/evidence"
	"otomo/internal/digest/intake"
	"otomo/internal/testenv"
)

func TestAReviewWaitsForQuietButNotForEver(t *testing.T) {
	w := newWorld(t)
	w.fail()
	w.pass(44 * time.Second)
	w.fail()
	w.pass(44 * time.Second)
	w.digests(0)
	w.pass(time.Second)
	equal(t, "the trigger", w.digests(1)[0].Trigger, quietTrigger)
	testenv.Contains(t, w.shown, "Your digest is ready", "Needs you: 2", "Opens:digest", "!ledger")

	for range 12 {
		w.fail()
		w.pass(40 * time.Second)
	}
	w.digests(2)
}

func TestAChatHasItsOwnWindowAndOneMessageMakesNoDigest(t *testing.T) {
	w := newWorld(t)
	w.chat("Ilka", "URGENT: can you review this right now?")
	w.pass(time.Hour)
	w.digests(0)
	w.chat("Renzo", "one", "two", "three")
	w.fail()
	w.pass(time.Minute)
	testenv.Contains(t, w.digests(1), "ledger", "Ilka", "!Renzo")
	w.pass(4 * time.Minute)
	testenv.Contains(t, w.digests(2)[0], "Renzo")
}

func TestAConversationsDigestIsRefreshedWithinTheLimits(t *testing.T) {
	for name, c := range map[string]struct {
		between func(*world)
		digests int
	}{
		"unread for under an hour": {func(w *world) { w.pass(50 * time.Minute) }, 1},
		"unread for over an hour":  {func(w *world) { w.pass(56 * time.Minute) }, 2},
		"read just now":            {func(w *world) { testenv.Value(w.Read(w.ctx, 0))(w.t); w.pass(9 * time.Minute) }, 1},
		"read a while ago":         {func(w *world) { testenv.Value(w.Read(w.ctx, 0))(w.t); w.pass(11 * time.Minute) }, 2},
		"rated":                    {func(w *world) { testenv.Value(w.Mark(w.ctx, api.EntryMark{ID: 1, Mark: api.MarkUseful}))(w.t) }, 2},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.chat("Ilka", "one", "two", "three")
			w.pass(5 * time.Minute)
			c.between(w)
			w.chat("Ilka", "four", "five", "can you send the keys?")
			w.pass(5 * time.Minute)
			newest := w.digests(c.digests)[0]
			equal(t, "the evidence", len(newest.Evidence()), 6/c.digests)
			equal(t, "read", newest.Read, 0)
			testenv.Contains(t, newest, "send the keys")
		})
	}
}

func TestAMixedDigestIsNeverRefreshed(t *testing.T) {
	w := newWorld(t)
	w.chat("Ilka", "one", "two")
	w.chat("Renzo", "three")
	w.pass(5 * time.Minute)
	w.chat("Ilka", "four", "five", "six")
	w.pass(5 * time.Minute)
	w.digests(2)
}

func TestDoNotDisturbPausesReviewsAndItsEndMakesOneEvenAcrossARestart(t *testing.T) {
	w := newWorld(t)
	testenv.Must(t, w.setDND(w.ctx, true))
	w.fail()
	w.pass(40 * time.Minute)
	w.chat("Ilka", "one", "two")
	w.notify("Obsidian", "Vault synced with conflicts", "notes.md")
	w.digests(0)
	equal(t, "the strip", testenv.Value(w.Home(w.ctx))(t).Activity.Text, "Do Not Disturb · 3 items waiting")
	w.restart()
	testenv.Must(t, w.setDND(w.ctx, false))
	w.pass(time.Hour)
	testenv.Contains(t, w.digests(1), "dnd-ended", "focus-reentry", "ledger", "Ilka", "Obsidian N:1", "!conflicts")
}

func TestAWaitSurvivesARestartASuspendAndAClockSetBack(t *testing.T) {
	w := newWorld(t)
	w.fail()
	w.restart()
	w.jump(9 * time.Hour)
	w.digests(1)

	w.fail()
	w.jump(-3 * time.Hour)
	w.pass(time.Minute)
	w.digests(2)
}

func TestAfterASuspendTheNetworkComesFirstThenTheSourcesThenTheDailyReview(t *testing.T) {
	w := newWorld(t, "digest.daily_at = '08:30'")
	f := &feed{}
	w.sources = []Source{f}
	w.pass(time.Minute)

	f.err = errors.New("the network is unreachable")
	slept := true
	w.resumed = func() bool {
		defer func() { slept = false }()
		return slept
	}
	w.jump(23 * time.Hour)
	w.pass(15 * time.Second)
	f.err, f.records = nil, []evidence.Record{w.record("Came in the night")}
	w.pass(30 * time.Second)
	testenv.Contains(t, w.digests(1)[0], "Trigger:daily", "Came in the night", "!unreachable")
}

func TestReviewsKeepTheirGapAndTheDaysBudget(t *testing.T) {
	w := newWorld(t, "digest.quiet_s = 1", "digest.reviews_per_day = 2")
	for _, step := range []struct {
		wait    time.Duration
		digests int
	}{{time.Second, 1}, {59 * time.Second, 1}, {time.Second, 2}, {time.Hour, 2}} {
		w.fail()
		w.pass(step.wait)
		w.digests(step.digests)
	}
	testenv.Contains(t, testenv.Value(w.Home(w.ctx))(t).Activity, "used up")
	w.generate()
	w.fail()
	w.restart()
	w.jump(-12 * time.Hour)
	w.pass(time.Hour)
	w.digests(3)
	w.pass(25 * time.Hour)
	w.digests(4)
}

func TestTheDailyReviewRunsOnceADayByTheLocalClock(t *testing.T) {
	w := newWorld(t)
	berlin := testenv.Value(time.LoadLocation("Europe/Berlin"))(t)
	w.setClock(time.Date(2027, 3, 27, 10, 0, 0, 0, berlin))
	w.configure("digest.daily_at = '08:30'")
	w.chat("Ilka", "one")
	w.pass(21 * time.Hour) // the clocks go forward in the night
	w.digests(0)
	w.pass(30 * time.Minute)
	equal(t, "its time", w.digests(1)[0].Created.In(berlin).Format("2 15:04"), "28 08:30")

	w.chat("Ilka", "two")
	w.jump(-time.Hour)
	w.pass(3 * time.Hour)
	w.digests(1)
	w.restart()
	w.jump(72 * time.Hour)
	equal(t, "the trigger", w.digests(2)[0].Trigger, dailyTrigger)
}

func TestNothingIsAutomaticWhenThatIsOff(t *testing.T) {
	w := newWorld(t, "digest.automatic = false", "digest.daily_at = '11:00'")
	testenv.Must(t, w.setDND(w.ctx, true))
	w.fail()
	testenv.Must(t, w.setDND(w.ctx, false))
	w.pass(2 * time.Hour)
	w.digests(0)
	testenv.Contains(t, w.generate(), "ledger")
}

func TestASourceIsSyncedOnItsTimeAndReportsAThingOnce(t *testing.T) {
	w := newWorld(t)
	f := &feed{records: []evidence.Record{w.record("Backup failed on nas")}}
	w.sources = []Source{f}
	w.pass(16 * time.Minute)
	equal(t, "syncs", f.syncs, 4)
	equal(t, "the trigger", w.digests(1)[0].Trigger, sourceTrigger)

	f.records[0].Title = "Backup failed on nas again"
	w.pass(6 * time.Minute)
	testenv.Contains(t, w.digests(2)[0], "again")

	testenv.Must(t, w.Erase(w.ctx, "all"))
	w.pass(time.Hour)
	w.digests(0)

	f.err = errors.New("the host is down")
	testenv.Contains(t, testenv.Value(w.Now(w.ctx, api.DigestRequest{}))(t).Text, "calendar could not be checked: the host is down")
}

func TestACriticalEventAlertsAndUrgentWordsDoNot(t *testing.T) {
	w := newWorld(t, "digest.announce = false")
	w.chat("Ilka", "URGENT", "EMERGENCY", "CRITICAL: answer now")
	testenv.Must(t, w.Event(w.ctx, "feeds", w.record("URGENT: critical emergency, act now")))
	w.pass(10 * time.Minute)
	equal(t, "alerts", len(w.shown), 0)

	low := w.record("Battery is at 5%")
	low.Urgency, low.Kind = intake.Critical, intake.System
	testenv.Must(t, w.Event(w.ctx, "power", low))
	w.pass(30 * time.Second)
	testenv.Contains(t, w.shown, "Battery is at 5%", "Urgent:true", "Transient:true")
}

func TestAnAlertOnALockedScreenQuotesNothing(t *testing.T) {
	w := newWorld(t)
	w.locked = true
	w.rule("notify slack")
	w.chat("Ilka", "the gate is open")
	w.pass(5 * time.Minute)
	testenv.Contains(t, w.shown, "Something needs you", "Urgent:true", "Opens:digest", "!Ilka", "!gate")
	testenv.Contains(t, w.digests(1), "gate is open")
}

func TestADigestWhoseEvidenceIsGoneIsNotRefreshedAway(t *testing.T) {
	w := newWorld(t)
	w.chat("Ilka", "one", "two", "can you bring the keys?")
	w.pass(5 * time.Minute)
	testenv.Must(t, w.Erase(w.ctx, "notifications"))
	w.pass(time.Minute)
	w.chat("Ilka", "four", "five", "six")
	w.pass(5 * time.Minute)
	testenv.Contains(t, w.digests(2)[1], "bring the keys")
}

func TestAnAppointmentComesUpAQuarterOfAnHourBeforeWhereverItMoves(t *testing.T) {
	w := newWorld(t)
	meeting := w.record("Roof survey call")
	meeting.Starts, meeting.Intent = w.now().Add(3*time.Hour), intake.Meeting
	f := &feed{records: []evidence.Record{meeting}}
	w.sources = []Source{f}
	testenv.Contains(t, w.generate(), "Roof survey", "event-prep")
	testenv.Contains(t, testenv.Value(w.Reviews(w.ctx))(t), "At 12:45")

	f.records[0].Starts = w.now().Add(2 * time.Hour)
	w.pass(104 * time.Minute)
	w.digests(1)
	w.pass(time.Hour)
	equal(t, "its time", w.digests(2)[0].Created.UTC().Format("15:04"), "11:45")
	testenv.Contains(t, w.shown, "Roof survey call", "Urgent:true")
}

func TestRulesApplyInPriorityOrderAndManualRunsSkipThem(t *testing.T) {
	w := newWorld(t)
	w.rule("ignore slack")
	testenv.Value(w.SaveRule(w.ctx, api.Rule{Action: api.RuleNotify, Priority: 90, Match: api.RuleMatch{From: []string{"ilka"}}}))(t)
	w.chat("Renzo", "one", "two", "three")
	w.chat("Ilka", "the gate is open")
	preview := testenv.Value(w.DraftRule(w.ctx, api.DraftRequest{Text: "hold slack or discord from Renzo"}))(t)
	testenv.Contains(t, preview, "Matches 3 of the last 4", "Rule 1", "(3 now); that one wins", "Discord is at Count only")
	w.pass(5 * time.Minute)
	testenv.Contains(t, w.digests(1), "gate is open", "!Renzo")
	testenv.Contains(t, w.shown, "gate is open", "Urgent:true")
	testenv.Contains(t, testenv.Value(w.Timeline(w.ctx, api.TimelineQuery{Text: "renzo"}))(t).Episodes, "Ignored by rule 1")

	w.chat("Renzo", "four")
	testenv.Contains(t, w.generate(), "Renzo")
}

func TestAHeldReviewCanBeHiddenRestoredAndCancelled(t *testing.T) {
	w := newWorld(t)
	w.rule("hold github for 2 hours")
	w.fail()
	w.pass(time.Hour)
	w.fail()
	w.pass(time.Minute)
	change := func(do string, notices int) {
		t.Helper()
		reviews := testenv.Value(w.Reviews(w.ctx))(t)
		equal(t, "reviews", len(reviews), 1)
		testenv.Must(t, w.ChangeReview(w.ctx, api.ReviewChange{ID: reviews[0].ID, Do: do}))
		equal(t, "notices", len(testenv.Value(w.Home(w.ctx))(t).Reviews), notices)
	}
	change("hide", 0)
	change("restore", 1)
	change("hide", 0)
	w.digests(0)
	w.pass(time.Hour)
	testenv.Contains(t, w.digests(1), "Trigger:watch", "#100", "#101")

	w.fail()
	w.pass(time.Minute)
	change("cancel", 0)
	w.pass(3 * time.Hour)
	w.digests(1)
	testenv.Contains(t, w.generate(), "#102")
}

func TestASnoozedEntryComesBack(t *testing.T) {
	w := newWorld(t)
	w.fail()
	id := w.generate().Sections[0].Entries[0].ID
	for until, want := range map[string]string{"": "11:00", "90m": "11:30", "2:30pm": "14:30", "09:00": "Tue 09:00", "tomorrow": "Tue 09:00", "3d": "Thu 10:00"} {
		equal(t, until, testenv.Value(w.Mark(w.ctx, api.EntryMark{ID: id, Mark: api.MarkSnoozed, Until: until}))(t).Status, "Snoozed until "+want)
	}
	for _, until := range []string{"5", "-1h", "31d", "soon"} {
		_, err := w.Mark(w.ctx, api.EntryMark{ID: id, Mark: api.MarkSnoozed, Until: until})
		testenv.Contains(t, err, "cannot snooze")
	}
	testenv.Value(w.Mark(w.ctx, api.EntryMark{ID: id, Mark: api.MarkSnoozed}))(t)
	w.restart()
	w.pass(59 * time.Minute)
	equal(t, "unread", testenv.Value(w.Home(w.ctx))(t).Unread, 0)
	w.pass(time.Minute)
	equal(t, "unread", testenv.Value(w.Home(w.ctx))(t).Unread, 1)
	testenv.Contains(t, w.shown, "Back from snooze")
}

func TestFeedbackCountsOnceAndBendsTheQuietWindow(t *testing.T) {
	w := newWorld(t)
	for range 4 {
		w.fail()
	}
	for _, e := range w.generate().Sections[0].Entries {
		for _, mark := range []api.Mark{api.MarkUseful, api.MarkNotUseful, api.MarkNotUseful} {
			testenv.Value(w.Mark(w.ctx, api.EntryMark{ID: e.ID, Mark: mark}))(t)
		}
	}
	testenv.Contains(t, testenv.Value(w.Calibration(w.ctx))(t), "Read:1", " Useful:0", "NotUseful:4", "later")
	w.fail()
	w.pass(67 * time.Second)
	w.digests(1)
	w.pass(time.Second)
	w.digests(2)
}

func TestAFloodIsCountedInFullAndPushesOutNothingElse(t *testing.T) {
	w := newWorld(t)
	w.fail()
	var flood []intake.Item
	for i := range evidence.MaxReviewed + 500 {
		flood = append(flood, w.item("Slack", fmt.Sprint("[tarn] from Bot ", i), "tick"))
	}
	testenv.Must(t, w.Hear(w.ctx, flood))
	d := w.generate()
	testenv.Contains(t, d.Sections[0].Entries[0], "ledger")
	equal(t, "accounted for", len(w.digests(1)[0].Evidence())+d.More[0].N, len(flood)+1)
	equal(t, "the backlog", testenv.Value(w.Home(w.ctx))(t).Backlog, 0)

	testenv.Must(t, w.update(w.ctx, func(tx *sql.Tx, _ *state) error { return evidence.Prune(tx, time.Time{}, 100) }))
	testenv.Contains(t, testenv.Value(w.evidence.Sources(w.ctx))(t), "Slack Count:99", "GitHub Count:1")
}

func TestWhatNeedsTheUserAndFindsNoRoomIsInTheNextDigest(t *testing.T) {
	w := newWorld(t)
	for range 14 {
		w.fail()
	}
	equal(t, "first", len(w.generate().Sections[0].Entries), 12)
	equal(t, "second", len(w.generate().Sections[0].Entries), 2)
}
