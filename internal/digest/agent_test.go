package digest

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/digest/intake"
	"otomo/internal/model/modeltest"
	"otomo/internal/testenv"
)

func propose(fields string) modeltest.Step {
	return modeltest.Call("propose", `{"reason":"It is still moving.","evidence":["e1"],`+fields+`}`)
}

func writes(headline string) modeltest.Step {
	return modeltest.Say(fmt.Sprintf("```json\n"+`{"title":"","sections":[{"title":"needs you","entries":[{"headline":%q,"evidence":["e1"]}]}]}`+"\n```", headline))
}

var proposesDigest = propose(`"action":"digest","template":"general"`)

func (w *world) requests() (all string) {
	for _, r := range w.model.Requests() {
		all += string(r.Body)
	}
	return all
}

func TestAModelRecallsProposesAndWrites(t *testing.T) {
	w := newWorld(t, withModel)
	w.github("Build failed on tarn/ledger#7")
	w.notify("Firefox", "Ledger secrets", "Renzo asks about the ledger")
	w.model.Script(writes("The ledger build is broken"))
	testenv.Contains(t, w.generate(), "local/mock", "The ledger build is broken", "Renzo asks")

	w.github("Build failed again on tarn/ledger#7")
	w.model.Script(modeltest.Call("recall", `{"search":"ledger"}`), modeltest.Call("recall", `{"subject":"ref:tarn/ledger#7"}`), modeltest.Call("recall", `{"span":"1-9"}`),
		proposesDigest, writes("The ledger build is broken again"))
	w.pass(time.Minute)
	testenv.Contains(t, w.digests(2)[0], "broken again", "Notes:[]")
	for _, r := range w.model.Requests()[2:5] {
		testenv.Contains(t, r.Last().Text, "The ledger build is broken")
	}
	testenv.Contains(t, w.requests(), "!Renzo", "!secrets")
}

func TestTheBuiltInWriterTakesOverAndSaysSo(t *testing.T) {
	twice := func(step modeltest.Step) []modeltest.Step { return []modeltest.Step{step, step} }
	recall := modeltest.Call("recall", `{"search":"x"}`)
	for want, script := range map[string][]modeltest.Step{
		"no such model":           {modeltest.Fail(http.StatusNotFound, `{"error":{"message":"no such model"}}`, nil)},
		"no JSON":                 twice(modeltest.Say("Sure!")),
		"is no eligible template": twice(propose(`"action":"digest","template":"focus-reentry"`)),
		"is no allowed action":    twice(propose(`"action":"notify","headline":"Build failed"`)),
		"minutes must be":         twice(propose(`"action":"hold","minutes":99999`)),
		"no evidence":             twice(modeltest.Call("propose", `{"action":"digest","evidence":["e9"]}`)),
		"recalls are used up":     {recall, recall, recall, recall, recall, recall},
		"Mallory":                 append([]modeltest.Step{proposesDigest}, twice(writes("The build was broken by Mallory"))...),
		"4711":                    append([]modeltest.Step{proposesDigest}, twice(writes("The build failed 4711 times"))...),
	} {
		t.Run(want, func(t *testing.T) {
			w := newWorld(t, withModel)
			w.model.Script(script...)
			w.fail()
			w.pass(time.Minute)
			d := w.digests(1)[0]
			equal(t, "the writer", d.Writer, builtIn)
			equal(t, "requests", len(w.model.Requests()), len(script))
			testenv.Contains(t, d.Notes, "The built-in writer took over from local/mock", want)
			testenv.Contains(t, d.Entries, "Build failed on tarn/ledger#100")
		})
	}
}

func TestAModelCannotBuryWhatNeedsTheUser(t *testing.T) {
	w := newWorld(t, withModel)
	w.fail()
	w.fail()
	w.model.Script(writes("A build is broken"))
	equal(t, "entries", len(w.generate().Sections[0].Entries), 2)
}

func TestAHoldWakesOnRelatedEvidenceAndEndsAfterThreeTries(t *testing.T) {
	w := newWorld(t, withModel)
	hold := propose(`"action":"hold","subject":"ledger","minutes":60,"wake_on":["new-evidence"]`)
	w.model.Script(hold, hold, hold, hold, proposesDigest, writes("The build is broken"))
	w.github("Build failed on tarn/ledger#7")
	w.pass(5 * time.Minute)
	testenv.Contains(t, testenv.Value(w.Reviews(w.ctx))(t), "At 11:00 or when more comes", "It is still moving.")
	w.github("Review requested on tarn/ledger#7")
	w.pass(time.Minute)
	equal(t, "requests", len(w.model.Requests()), 2)
	w.restart()
	w.pass(time.Hour)
	w.digests(0)
	w.pass(time.Hour)
	equal(t, "evidence", len(w.digests(1)[0].Evidence()), 2)
	testenv.Contains(t, w.model.Requests()[4].Last().Text, "cannot wait any longer")
}

func TestAHoldWakesWhenWhatItHoldsChanges(t *testing.T) {
	w := newWorld(t, withModel)
	w.model.Script(propose(`"action":"hold","minutes":600,"wake_on":["source-change"]`), proposesDigest, writes("The backup is mended"))
	testenv.Must(t, w.Event(w.ctx, "units", w.record("Backup failed")))
	w.pass(5 * time.Minute)
	w.digests(0)
	testenv.Must(t, w.Event(w.ctx, "units", w.record("Backup finished")))
	w.pass(time.Minute)
	testenv.Contains(t, w.digests(1), "mended")
}

func TestAModelMayAlertOnlyInItsEvidencesWords(t *testing.T) {
	w := newWorld(t, withModel)
	disk := w.item("notify-send", "Disk is failing", "sda has 12 bad sectors")
	disk.Urgency, disk.Kind = intake.Critical, intake.System
	w.allow(disk.Source, api.DigestMode)
	w.model.Script(propose(`"action":"notify","headline":"Call 555 0100 about the disk"`), propose(`"action":"notify","headline":"The disk has 12 bad sectors"`), writes("The disk is failing"))
	testenv.Must(t, w.Hear(w.ctx, []intake.Item{disk}))
	w.pass(time.Minute)
	testenv.Contains(t, w.shown, "12 bad sectors", "Urgent:true", "!555")
}

func TestOnlyAModelOnThisMachineReadsNotificationsUnlessTheUserSaysSo(t *testing.T) {
	for url, local := range map[string]bool{
		"http://127.0.0.1:8080/v1": true, "http://localhost:11434/v1": true, "http://[::1]/v1": true,
		"https://models.example/v1": false, "http://localhost.example/v1": false, "http://192.0.2.1/v1": false,
	} {
		cfg := &config.Config{Providers: map[string]config.Provider{"p": {BaseURL: url}}}
		equal(t, url, isLocal(cfg, "p/qwen3"), local)
	}
	const relayed = "model = 'local/big:120b-cloud'"
	w := newWorld(t)
	for _, settings := range [][]string{{relayed}, {withModel, "digest.use_model = 'never'"}, {withModel, "digest.model = 'local/big:cloud'"}} {
		w.configure(settings...)
		w.fail()
		equal(t, "the writer", w.generate().Writer, builtIn)
	}
	w.configure(relayed, "digest.use_model = 'any'")
	w.model.Script(writes("A build is broken"))
	w.fail()
	equal(t, "the writer", w.generate().Writer, "local/big:120b-cloud")
}

func TestARuleOrATemplateIsDraftedFromTheUsersWordsAlone(t *testing.T) {
	w := newWorld(t, withModel)
	w.fail()
	w.model.Script(modeltest.Say(`{"action":"notify","match":{"contains":["urgent"]}}`), modeltest.Say(`{"id":9,"action":"hold","match":{"sources":["GitHub"]}}`))
	testenv.Contains(t, testenv.Value(w.DraftRule(w.ctx, api.DraftRequest{Text: "GitHub bitte später"}))(t), "Hold anything in GitHub, for 60 minutes", "Matches:1", "{ID:0 Name")

	file := func(id string) modeltest.Step {
		return modeltest.Say("Here:\n```\n+++\nid = '" + id + "'\nname = 'Stand-up'\nsections = ['Blocked']\n+++\nBe brief.\n```\nEnjoy")
	}
	w.model.Script(file("general"), file("stand-up"), file("other"), file("general"), modeltest.Say("UNRELATED"))
	draft := testenv.Value(w.DraftTemplate(w.ctx, api.DraftRequest{Text: "a stand-up digest"}))(t)
	equal(t, "the draft", draft.Template.ID+" "+draft.Template.Instructions, "stand-up Be brief.")
	equal(t, "the revision", testenv.Value(w.DraftTemplate(w.ctx, api.DraftRequest{Text: "shorter", Revise: "general"}))(t).Template.ID, "general")
	equal(t, "templates", len(w.Templates()), 3)

	w.bin.Script("omarchy-default-agent", "echo claude")
	equal(t, "the prompt", testenv.Value(w.DraftTemplate(w.ctx, api.DraftRequest{Text: "order a pizza"}))(t).Handoff.Prompt, "order a pizza")
	testenv.Contains(t, w.requests(), "!ledger", `!"tools"`)
}
