package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"otomo/internal/api"
	"otomo/internal/model/modeltest"
	"otomo/internal/testenv"
	"otomo/test/product"
)

// A listener is a machine with a session bus, on which the digest is listening.
type listener struct {
	*world
	app *product.App
}

// newListener lets Slack into digests, and reviews only when asked, with no model.
func newListener(t *testing.T) *listener {
	l := &listener{world: newWorld(t, func(b *testenv.Bin) { b.Bus() })}
	l.UseModel(l.model.URL, "digest.automatic = false", "digest.use_model = 'never'")
	l.app = l.NewApp()
	l.OK("digest", "privacy", "slack", "digest")
	return l
}

func (l *listener) slack(from, message string) {
	l.app.Send(product.Notification{App: "Slack", Summary: "[tarn] from " + from, Body: message})
	l.app.Await(l.Otomo)
}

func TestNoProtectedOrSecretTextReachesAFileOrAModel(t *testing.T) {
	l := newListener(t)
	l.UseModel(l.model.URL, "digest.automatic = false")
	cases := read(t, "../../internal/digest/intake/testdata/notifications.jsonl")
	allow := []string{"digest", "privacy"}
	for line := range strings.Lines(cases) {
		var c struct {
			Expect struct {
				Source    string
				Protected bool
			}
		}
		if testenv.Must(t, json.Unmarshal([]byte(line), &c)); !c.Expect.Protected {
			allow = append(allow, c.Expect.Source)
		}
	}
	l.OK(append(allow, "agent")...)
	l.app.SendLines(cases)
	l.app.Await(l.Otomo)

	l.model.Script(modeltest.Call("missed", `{}`), modeltest.Say("Plenty."), modeltest.Say("no"), modeltest.Say("no"))
	l.OK("ask", "what did I miss?")
	contains(t, l.OK("digest", "--template", "general"), "Needs you", "The built-in writer took over")
	var bodies strings.Builder
	for _, r := range l.model.Requests() {
		bodies.Write(r.Body)
	}
	requests := bodies.String()
	contains(t, requests, "Emeric Stahl")
	for _, s := range []string{
		"Locksmith", "wheelbarrow", "the neighbour", "twenty minutes", "Results came back", "round the back", "Casimir", "Ridge walkers", "Tromsø", "clears from the clipboard",
		"583 204", "Zk3x9QvT7m", "771903", "６２０４８１", "620481", "plum-Gantry", "51730", "ex_4f9c2b7e",
	} {
		if lacks(t, requests, s); l.onDisk(t, s) {
			t.Errorf("%s is on the disk", s)
		}
	}
	untold := product.JSON[[]api.Citation](l.Otomo, "digest", "evidence", "firefox")
	if len(untold) == 0 {
		t.Error("nothing of Firefox's was kept")
	}
	for _, c := range untold {
		lacks(t, requests, c.Body)
	}
}

func TestNothingIsHeardUntilTheDigestIsOpenedAndThenTheSourcesAreOneClickAway(t *testing.T) {
	w := newWorld(t, func(b *testenv.Bin) { b.Bus() })
	w.bin.Write(".local/state/omarchy/notifications/history.json",
		fmt.Sprintf(`[{"app":"Slack","summary":"[tarn] from Ilka","body":"marzipan?","ts":%d}]`, time.Now().Unix()-60))
	contains(t, w.Pipe("", "doctor").Stdout, "not listening")
	var told atomic.Bool
	panel := w.Connect(api.Panel, func(e api.Event) { told.Store(told.Load() || e.Text == api.DigestTopic) })
	home, err := api.DigestHome.Call(t.Context(), panel, api.None{})
	testenv.Must(t, err)
	if len(home.Welcome) != 1 || home.Welcome[0].Mode != api.CountMode || w.onDisk(t, "marzipan") {
		t.Fatalf("%+v", home)
	}
	click := home.Welcome[0].Allow
	_, err = api.Method[any, any](click.Method).Call(t.Context(), panel, click.Params)
	testenv.Must(t, err)
	contains(t, w.OK("digest", "privacy"), "slack  Digest")
	product.Eventually(t, "the panel is told", told.Load)
}

func TestTheEndOfDoNotDisturbMakesOneDigest(t *testing.T) {
	l := newListener(t)
	l.UseModel(l.model.URL, "digest.use_model = 'never'")
	dnd := func(on bool) {
		l.bin.Write(".local/state/omarchy/notifications/quiet.json", fmt.Sprintf(`{"dnd":%v}`, on))
	}
	dnd(true)
	product.Eventually(t, "Do Not Disturb is on", func() bool { return strings.Contains(l.OK("digest", "status"), "Do Not Disturb") })
	l.slack("Ilka", "can you review the lease today?")
	l.slack("Renzo", "lunch was good")
	l.OK("stop")
	dnd(false)
	product.Eventually(t, "there is a digest", func() bool { return l.OK("digest", "list") != "" })
	contains(t, l.OK("digest"), "Needs you\n  • [1] Ilka: can you review the lease today?", "Renzo", "Digest 1", "after Do Not Disturb")
	contains(t, l.OK("digest"), "Nothing new")
}

func TestWhatTheAssistantWasToldIsErasedWithItsSource(t *testing.T) {
	l := newListener(t)
	l.UseModel(l.model.URL, "digest.automatic = false")
	l.slack("Ilka", "can you bring the marzipan?")
	l.bin.Write("marzipan.txt", "almonds")
	l.model.Script(modeltest.Say("Hello."), modeltest.Call("missed", `{}`), modeltest.Say("Ilka wants marzipan."),
		modeltest.Call("read_file", `{"path":"marzipan.txt"}`), modeltest.Say("No marzipan recipe."), modeltest.Say("Fine."))
	for i, question := range []string{"hello", "what did I miss?", "have I a recipe?"} {
		l.OK(append([]string{"ask", question}, []string{"-c"}[:min(i, 1)]...)...)
	}
	contains(t, l.model.Requests()[2].Last().Text, "bring the marzipan", "untrusted")
	contains(t, l.OK("activity"), "marzipan")

	l.OK("digest", "privacy", "slack", "count")
	if l.onDisk(t, "marzipan") {
		t.Error("it is still on the disk")
	}
	l.OK("ask", "-c", "and now?")
	contains(t, string(l.lastRequest().Body), "Hello.", "have I a recipe?")
}

func TestAnAnswerUnderWayIsNotSavedOnceItsSourceIsErased(t *testing.T) {
	l := newListener(t)
	l.UseModel(l.model.URL, "digest.automatic = false")
	l.slack("Ilka", "can you bring the marzipan?")
	l.model.Script(modeltest.Call("missed", `{}`), modeltest.Func(func(modeltest.Request) modeltest.Step {
		l.OK("digest", "privacy", "slack", "ignore")
		return modeltest.Say("Ilka wants marzipan.")
	}))
	l.Fails("a privacy rule changed", "ask", "what did I miss?")
	if l.onDisk(t, "marzipan") {
		t.Error("it is on the disk")
	}
}

func TestAModelThatMayNotReadNotificationsMustAsk(t *testing.T) {
	l := newListener(t)
	l.UseModel(l.model.URL, "digest.automatic = false")
	l.slack("Ilka", "can you bring the marzipan?")
	l.model.Script(modeltest.Say("Hello."), modeltest.Call("missed", `{}`), modeltest.Say("I may not look."))
	l.OK("ask", "hello")
	contains(t, l.Pipe("", "ask", "-c", "--model", "local/big:cloud", "what did I miss?").Stderr, "needs approval", "Show your recent notifications to local/big:cloud")
	lacks(t, string(l.lastRequest().Body), "marzipan")
}

func TestAConversationThatHoldsNotificationsGoesOnOnlyWithAModelThatMayReadThem(t *testing.T) {
	l := newListener(t)
	l.UseModel(l.model.URL, "digest.automatic = false")
	l.slack("Ilka", "can you bring the marzipan?")
	l.model.Script(modeltest.Call("missed", `{}`), modeltest.Say("Ilka wants marzipan."), modeltest.Say("Fine."), modeltest.Say("Hello."))
	l.OK("ask", "what did I miss?")
	l.Fails("local/big:cloud may not read", "ask", "-c", "--model", "local/big:cloud", "and then?")
	contains(t, l.OK("ask", "-c", "and then?"), "Fine.")
	contains(t, l.OK("ask", "--model", "local/big:cloud", "hello"), "Hello.")
	lacks(t, string(l.lastRequest().Body), "marzipan")
}

func TestTheDigestIsRunFromATerminal(t *testing.T) {
	l := newListener(t)
	l.bin.Script("omarchy-default-agent", "echo claude")
	l.slack("Ilka", "can you review the lease today?")
	mine := l.bin.Write("mine.md", strings.NewReplacer(`"general"`, `"mine"`, "Needs you", "Now", "\n", "\r\n").Replace(l.OK("digest", "template", "show", "general")))
	for _, step := range [][2]string{
		{"template install " + filepath.Base(mine), "Installed mine"},
		{"template hide general", "Removed"},
		{"template", "general        hidden"},
		{"", "Now\n  • [1] Ilka"},
		{"template restore general", "Restored"},
		{"why 1", "can you review the lease"},
		{"rest --json", "[]"},
		{"snooze 1 2h", "Snoozed until"},
		{"done 1", "Done: Ilka"},
		{"show 1", "[1, Done]"},
		{"useful 1", "Noted"},
		{"calibration", "rated 1 useful"},
		{"timeline lease", "You marked it done"},
		{"timeline --subjects", "Ilka"},
		{"memory", "Ilka"},
		{"rule add hold slack --unless-from Renzo --hours 18-9 --dry-run", "Hold anything in Slack during 18:00-09:00, except anything from Renzo"},
		{"rule add notify --from Ilka --priority 80 --yes --json", `"priority": 80`},
		{"rule pause 1", "(paused)"},
		{"rule remove 1", "Deleted"},
		{"reviews --json", "[]"},
		{"seen", "marked seen"},
		{"privacy slack agent", "Digest + agent"},
	} {
		contains(t, l.OK(append([]string{"digest"}, strings.Fields(step[0])...)...), step[1])
	}
	for _, step := range [][2]string{
		{"send 1", "no terminal to ask at"},
		{"erase all", "no terminal to ask at"},
		{"erase everything -y", "use digests, notifications"},
		{"done 99", "there is no entry 99"},
		{"show 99", "there is no digest 99"},
		{"rule remove 99", "there is no rule 99"},
		{"reviews cancel 99", "there is no next review 99"},
		{"privacy slack loud", "use ignore, count"},
		{"--template nope", "there is no template"},
		{"memory x", "is not a span"},
		{"template draft shorter", "needs a model"},
	} {
		l.Fails(step[1], append([]string{"digest"}, strings.Fields(step[0])...)...)
	}
	terminal := l.Terminal("digest", "erase", "all")
	terminal.Expect("[y/N]")
	terminal.Type("y\n")
	if terminal.Wait() != 0 || l.onDisk(t, "lease") {
		t.Error(terminal.Screen())
	}
}

func TestABurstLosesNothing(t *testing.T) {
	l := newListener(t)
	for i := range 1500 {
		l.app.Send(product.Notification{App: "Slack", Summary: fmt.Sprint("[tarn] from Bot ", i%40), Body: fmt.Sprint("step ", i, " is through")})
	}
	l.app.Await(l.Otomo)
	if heard := l.Heard("slack"); heard != 1500 {
		t.Errorf("%d were stored", heard)
	}
}

func TestDeletingEverythingTakesResearchToo(t *testing.T) {
	w := newWorld(t)
	w.OK("research", "add", "Is the quince harvest late?", "--paused")
	w.OK("digest", "erase", "memory", "--yes")
	contains(t, w.OK("research"), "quince")
	w.OK("digest", "erase", "all", "--yes")
	if w.onDisk(t, "quince") {
		t.Error("the topic is still on the disk")
	}
}
