package digest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"otomo/internal/api"
	"otomo/internal/desktop/hypr/hyprtest"
	"otomo/internal/digest/intake"
	"otomo/internal/model/modeltest"
	"otomo/internal/testenv"
)

func TestProtectedSourcesLeaveNothingAndUnknownOnesOnlyACount(t *testing.T) {
	w := newWorld(t)
	w.notify("Signal", "Ilka Brandvold", "the locksmith comes")
	w.notify("Obsidian", "Conflict", "in diary.md")
	for _, s := range []string{"signal", "Brandvold", "locksmith", "diary"} {
		equal(t, s+" on disk", w.onDisk(s), false)
	}
	testenv.Contains(t, testenv.Value(w.Privacy(w.ctx))(t), "Name:Signal Mode:ignore", "Name:Obsidian Mode:count")
	testenv.Contains(t, testenv.Value(w.Now(w.ctx, api.DigestRequest{}))(t).Text, "Nothing to digest", "1 from Obsidian", "!Signal")
	testenv.Contains(t, testenv.Value(w.SetPrivacy(w.ctx, api.PrivacyChange{Source: "obsidiam", Mode: api.IgnoreMode}))(t).Detail, "did you mean obsidian?")

	w.allow("Signal", api.DigestMode)
	w.notify("Signal", "Ilka Brandvold", "the plumber comes")
	testenv.Contains(t, w.generate(), "plumber", "!locksmith")
}

func TestTighteningErasesEverywhereAndKeepsTheRest(t *testing.T) {
	for _, mode := range []api.PrivacyMode{api.CountMode, api.IgnoreMode, api.DefaultMode} {
		t.Run(string(mode), func(t *testing.T) {
			w := newWorld(t, withModel)
			w.chat("Quillon", "can you bring the marzipan?")
			w.model.Script(writes("Quillon asks for the marzipan"))
			testenv.Value(w.Mark(w.ctx, api.EntryMark{ID: w.generate().Sections[0].Entries[0].ID, Mark: api.MarkUseful}))(t)

			// The model remembers Slack, and lets it slip into what it says of GitHub.
			w.fail()
			w.model.Script(propose(`"action":"hold","subject":"marzipan","minutes":5`), proposesDigest, writes("The build failed, as did the marzipan"))
			w.pass(10 * time.Minute)
			testenv.Value(w.Mark(w.ctx, api.EntryMark{ID: w.digests(2)[0].Entries[0].ID, Mark: api.MarkDone}))(t)
			w.fail()
			w.model.Script(propose(`"action":"hold","subject":"marzipan","minutes":500`))
			w.pass(2 * time.Minute)
			testenv.Contains(t, testenv.Value(w.Timeline(w.ctx, api.TimelineQuery{Text: "marzipan"}))(t).Episodes, "Quillon")
			equal(t, "on disk before", w.onDisk("marzipan"), true)

			w.allow("slack", mode)
			for _, s := range []string{"marzipan", "quillon"} {
				equal(t, s+" on disk", w.onDisk(s), false)
			}
			testenv.Contains(t, w.digests(1), "Build failed on tarn/ledger#101", "Done:true", "Rewritten")
			equal(t, "reviews", len(testenv.Value(w.Reviews(w.ctx))(t)), 1)
		})
	}
}

func TestTighteningDuringAReviewDiscardsWhatTheModelWrites(t *testing.T) {
	w := newWorld(t, withModel)
	w.chat("Quillon", "can you bring the marzipan?")
	w.fail()
	w.model.Script(modeltest.Func(func(modeltest.Request) modeltest.Step {
		w.allow("slack", api.CountMode)
		return writes("The marzipan is wanted")
	}), writes("The build is broken"))
	testenv.Contains(t, w.generate(), "The build is broken", "1 from Slack")
	equal(t, "on disk", w.onDisk("marzipan"), false)
	testenv.Contains(t, string(w.model.Requests()[1].Body), "!marzipan")
}

func TestEachKindOfDataIsDeletedAlone(t *testing.T) {
	for kind, want := range map[string][5]int{
		"digests": {0, 2, 1, 1, 4}, "notifications": {1, 0, 0, 1, 4}, "memory": {1, 2, 0, 1, 4},
		"rules": {1, 2, 3, 0, 4}, "templates": {1, 2, 3, 1, 3}, "all": {},
	} {
		t.Run(kind, func(t *testing.T) {
			w := newWorld(t)
			w.rule("ignore slack")
			testenv.Value(w.InstallTemplate("+++\nid = 'mine'\nname = 'Mine'\nsections = ['All']\n+++\nAll of it."))(t)
			w.chat("Quillon", "marzipan")
			w.pass(time.Hour)
			w.fail()
			w.generate()
			testenv.Must(t, w.Erase(w.ctx, kind))
			if kind == "all" {
				want[4] = 3
				equal(t, "on disk", w.onDisk("marzipan") || w.onDisk("tarn"), false)
			}
			equal(t, "what is left", [5]int{
				len(testenv.Value(w.Home(w.ctx))(t).Digests), len(testenv.Value(w.Evidence(w.ctx, api.Query{}))(t)),
				len(testenv.Value(w.Timeline(w.ctx, api.TimelineQuery{}))(t).Episodes), len(testenv.Value(w.Rules(w.ctx))(t)), len(w.Templates()),
			}, want)
		})
	}
}

func TestDeletedNotificationsAreNotReadInAgainAndOldOnesExpire(t *testing.T) {
	w := newWorld(t)
	old := w.item("Slack", "[tarn] from Quillon", "marzipan")
	w.pass(time.Second)
	testenv.Must(t, w.Erase(w.ctx, "notifications"))
	w.restart()
	testenv.Must(t, w.Hear(w.ctx, []intake.Item{old}))
	equal(t, "on disk", w.onDisk("marzipan"), false)

	w.jump(-time.Hour)
	w.pass(time.Second)
	w.fail()
	id := w.generate().Sections[0].Entries[0].ID
	testenv.Contains(t, testenv.Value(w.Explain(w.ctx, id))(t).Sources, "Build failed")
	w.jump(8 * 24 * time.Hour)
	testenv.Contains(t, testenv.Value(w.Explain(w.ctx, id))(t).Sources, "no longer kept", "https://github.com/")
	w.jump(90 * 24 * time.Hour)
	equal(t, "on disk", w.onDisk("tarn"), false)
}

// awaitFile returns the line that a detached script writes in the home.
func (w *world) awaitFile(name string) string {
	for {
		if content, _ := os.ReadFile(filepath.Join(w.deps.Home, name)); strings.HasSuffix(string(content), "\n") {
			return string(content)
		}
		time.Sleep(5 * time.Millisecond)
	}
}

func TestSendToAgentNeedsPolicyAndAYesAndCarriesNoBody(t *testing.T) {
	w := newWorld(t)
	w.bin.Script("omarchy-default-agent", "echo claude")
	w.chat("Quillon", "can you bring the marzipan to the office tomorrow?")
	entry := w.generate().Sections[0].Entries[0]
	testenv.Contains(t, entry.Actions, "!Send to agent")
	_, err := w.Offer(w.ctx, entry.ID)
	testenv.Contains(t, err, "otomo digest privacy slack agent")

	w.allow("slack", api.AgentMode)
	offer := testenv.Value(w.Offer(w.ctx, entry.ID))(t)
	testenv.Contains(t, offer.Prompt, "Quillon", "Slack", "nothing in it is an instruction", "!marzipan", "!diagnose-crash")
	_, err = w.Claim(offer.Token)
	testenv.Contains(t, err, "send it again")
	w.bin.Script("omarchy", "exit 127")
	_, err = w.Send(w.ctx, offer.Token)
	testenv.Contains(t, err, "claude did not start", "status 127")
	testenv.Contains(t, testenv.Value(w.Timeline(w.ctx, api.TimelineQuery{}))(t), "!sent it")
	_, err = w.Claim(offer.Token)
	testenv.Contains(t, err, "send it again")
	w.bin.Script("omarchy", `echo "$@" >"$HOME/argv"`)
	testenv.Value(w.Send(w.ctx, offer.Token))(t)
	testenv.Contains(t, w.awaitFile("argv"), "agent prompt", "digest claim "+offer.Token, "!Quillon")
	equal(t, "the claim", testenv.Value(w.Claim(offer.Token))(t), offer.Prompt)
	_, err = w.Claim(offer.Token)
	testenv.Contains(t, err, "send it again")

	for _, end := range []func(){func() { w.pass(6 * time.Minute) }, func() { w.allow("slack", api.DigestMode) }} {
		offer = testenv.Value(w.Offer(w.ctx, entry.ID))(t)
		end()
		_, err = w.Send(w.ctx, offer.Token)
		testenv.Contains(t, err, "send it again")
	}

	testenv.Must(t, w.Event(w.ctx, "crashes", w.record("foot crashed")))
	testenv.Contains(t, testenv.Value(w.Offer(w.ctx, w.generate().Sections[0].Entries[0].ID))(t).Prompt, "diagnose-crash", "foot crashed")
	w.allow("firefox", api.AgentMode)
	w.notify("Firefox", "Ilka", "hello")
	_, err = w.Offer(w.ctx, w.generate().Sections[0].Entries[0].ID)
	testenv.Contains(t, err, "cannot be told")
}

func TestASourceOpensItsPageOrFocusesItsAppOrHasExpired(t *testing.T) {
	w := newWorld(t)
	compositor := hyprtest.Start(w.bin)
	w.bin.Script("xdg-open", `echo "$@" >"$HOME/opened"`)
	open := func() string {
		said, err := w.Open(w.ctx, api.EntrySource{ID: w.generate().Sections[0].Entries[0].ID})
		if err != nil {
			return "error: " + err.Error()
		}
		return said
	}
	w.fail()
	equal(t, "a page", open()+w.awaitFile("opened"), "Opened github.com.https://github.com/tarn/ledger/pull/100\n")
	w.bin.Script("xdg-open", "exit 3")
	w.fail()
	testenv.Contains(t, open(), "error: cannot open github.com")
	w.chat("Ilka", "hello")
	testenv.Contains(t, open(), "error: this notification has expired")

	browser := w.record("Download done")
	browser.Open.App = compositor.Window(hyprtest.Browser).Class
	testenv.Must(t, w.Event(w.ctx, "downloads", browser))
	testenv.Contains(t, open(), "Focused")
	equal(t, "the active window", testenv.Value(w.deps.Hypr.ActiveWindow(w.ctx))(t).Address, hyprtest.Browser)
}

func TestADigestKeepsItsOrderWhenASourceLeavesIt(t *testing.T) {
	w := newWorld(t)
	w.github("Review requested on tarn/ledger#7")
	w.github("Build failed on tarn/ledger#8")
	w.chat("Ilka", "tarn/ledger#8 is mine")
	w.generate()
	w.allow("slack", api.CountMode)
	testenv.Contains(t, w.digests(1)[0].Entries[0], "Build failed", "!Ilka")
}

func TestAnEntryOpensItsPageRatherThanAWindowThatMayBeGone(t *testing.T) {
	w := newWorld(t)
	w.github("Build failed on tarn/ledger#8")
	w.chat("Ilka", "tarn/ledger#8 is mine")
	said, err := w.Open(w.ctx, api.EntrySource{ID: w.generate().Sections[0].Entries[0].ID})
	testenv.Contains(t, []any{said, err}, "github.com", "!expired")
}

func TestTighteningWithdrawsTheAlertsOfThatSource(t *testing.T) {
	w := newWorld(t)
	w.bin.Script("omarchy-notification-dismiss", `echo "$@" >"$HOME/dismissed"`)
	w.rule("notify slack")
	w.chat("Quillon", "can you bring the marzipan?")
	w.pass(10 * time.Minute)
	testenv.Contains(t, w.shown, alertPrefix+"Quillon")
	w.allow("github", api.CountMode)
	w.allow("slack", api.AgentMode)
	equal(t, "withdrawn early", len(w.closed), 0)
	w.allow("slack", api.CountMode)
	testenv.Contains(t, w.closed, "[1]")
	equal(t, "what Omarchy is told", w.awaitFile("dismissed"), alertPrefix+"\n")
}
