package e2e

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"otomo/internal/api"
	"otomo/internal/model/modeltest"
	"otomo/internal/testenv"
	"otomo/test/product"
)

// A shellPanel does what the QML does: it keeps a copy of the chat by reading what changed.
type shellPanel struct {
	*api.Client
	t        *testing.T
	cards    chan api.Card
	rows     []api.ChatRow
	revision int
}

func (w *world) openPanel(t *testing.T) *shellPanel {
	p := &shellPanel{t: t, cards: make(chan api.Card, 8)}
	p.Client = w.Connect(api.Panel, func(e api.Event) {
		if e.Type == api.CardOpened {
			p.cards <- *e.Card
		}
	})
	return p
}

func intend[P, R any](p *shellPanel, method api.Method[P, R], params P) R {
	p.t.Helper()
	result, err := method.Call(p.t.Context(), p.Client, params)
	testenv.Must(p.t, err)
	return result
}

func (p *shellPanel) status() api.PanelStatus { return intend(p, api.GetPanelStatus, api.None{}) }

// shown reads the chat, and returns it a row a line.
func (p *shellPanel) shown() string {
	update := intend(p, api.ReadChat, api.ChatCursor{Revision: p.revision})
	p.rows, p.revision = append(p.rows, make([]api.ChatRow, update.Count)...)[:update.Count], update.Revision
	for _, row := range update.Rows {
		p.rows[row.Index] = row
	}
	var b strings.Builder
	for _, r := range p.rows {
		fmt.Fprintln(&b, strings.Join(strings.Fields(fmt.Sprint(r.Kind, " ", r.State, " ", r.Text, " ", r.Label, " ", r.Command)), " "))
	}
	return b.String()
}

func (p *shellPanel) settled() string {
	product.Eventually(p.t, "the turn ended", func() bool { return p.shown() != "" && !p.status().Working })
	return p.shown()
}

func (p *shellPanel) ask(question string) string {
	intend(p, api.AskChat, api.ChatQuestion{Text: question})
	return p.settled()
}

func TestAPanelsTurnAndCardOutliveTheShell(t *testing.T) {
	w := newWorld(t)
	shellGone := make(chan struct{})
	w.model.Script(modeltest.Func(func(modeltest.Request) modeltest.Step {
		<-shellGone
		return modeltest.Call("write_file", `{"path":"note.txt","content":"hi"}`)
	}), modeltest.Say("Saved **it**."))
	p := w.openPanel(t)
	intend(p, api.AskChat, api.ChatQuestion{Text: "save a note"})
	p.Close()
	close(shellGone)
	product.Eventually(t, "the card waits", func() bool { return product.JSON[api.Status](w.Otomo, "status").Waiting == 1 })

	p = w.openPanel(t)
	intend(p, api.AnswerCard, api.CardAnswer{ID: (<-p.cards).ID, Choice: api.Once})
	contains(t, p.settled(), "question save a note\nstep done Write", "Saved <b>it</b>.")
	note, end := filepath.Join(w.bin.Home, ".local/state/otomo-scratch/note.txt"), p.rows[len(p.rows)-1]
	if !exists(note) || !end.CanUndo || !p.status().OfferHotkeys || !p.status().Chatting {
		t.Fatalf("%+v, %+v", end, p.status())
	}
	intend(p, api.UndoChat, api.Named{ID: end.Turn})
	if contains(t, p.shown(), "step undone", "end Undone"); exists(note) || p.rows[end.Index].CanUndo {
		t.Error("the note is still there, or can be undone again")
	}
}

func TestThePanelsChatComesBackAfterACrashAndGoesWithItsHistory(t *testing.T) {
	w := newWorld(t)
	w.model.Script(modeltest.Hang("Half an"), modeltest.Say("A whole one."))
	intend(w.openPanel(t), api.AskChat, api.ChatQuestion{Text: "tell me"})
	product.Eventually(t, "the draft is saved", func() bool { return strings.Contains(w.Pipe("", "history", "show").Stdout, "Half an") })
	testenv.Must(t, syscall.Kill(product.JSON[api.Status](w.Otomo, "status").PID, syscall.SIGKILL))
	product.Eventually(t, "the daemon died", func() bool { return w.Pipe("", "status").Status != 0 })

	p := w.openPanel(t)
	contains(t, p.shown(), "question tell me", "Half an", "end Cut short")
	intend(p, api.RetryChat, api.Keys{})
	contains(t, p.settled(), "A whole one.")
	found := intend(p, api.BrowseHistory, api.Query{Text: "tell"})
	if len(found) != 1 {
		t.Fatalf("%+v", found)
	}
	w.OK("history", "delete", found[0].Conversation)
	if shown := w.openPanel(t).shown(); shown != "" || p.status().Chatting {
		t.Error(shown)
	}
}

func TestThePanelShowsFailuresRootCommandsAndStops(t *testing.T) {
	w := newWorld(t, func(b *testenv.Bin) {
		b.Link("cat", "bash")
		b.Script("wl-copy", `cat >"$HOME/copied"`)
		b.Script("xdg-terminal-exec", `echo "$5 in $PWD" >"$HOME/typed"`)
	})
	code := strings.Repeat("a line of code\n", 1000)
	w.model.Script(modeltest.Fail(400, `{"error":{"message":"out of credit"}}`, nil),
		modeltest.Call("run_shell", `{"command":"sudo true"}`), modeltest.Say("Yours."),
		modeltest.Say("```\n"+code+"```"), modeltest.Hang("On and on"))
	p := w.openPanel(t)
	contains(t, p.ask("one"), "error local (HTTP 400): out of credit")
	contains(t, p.ask("two"), "step refused Run sudo true this needs root, so it is yours to run sudo true")
	intend(p, api.TypeCommand, api.Command{Line: "sudo true"})
	product.Eventually(t, "a terminal opens where the turn worked", func() bool {
		typed, _ := os.ReadFile(w.bin.Home + "/typed")
		return string(typed) == "sudo true in "+w.bin.Home+"/.local/state/otomo-scratch\n"
	})

	p.ask("three")
	intend(p, api.CopyRow, api.RowNumber{Index: slices.IndexFunc(p.rows, func(r api.ChatRow) bool { return r.Kind == api.CodeRow })})
	if copied := read(t, w.bin.Home+"/copied"); copied+"\n" != code {
		t.Errorf("%d bytes of %d were copied", len(copied), len(code))
	}

	intend(p, api.AskChat, api.ChatQuestion{Text: "four"})
	product.Eventually(t, "it streams", func() bool { return strings.Contains(p.shown(), "On and on") })
	if _, err := api.AskChat.Call(t.Context(), p.Client, api.ChatQuestion{Text: "five"}); err == nil {
		t.Error("a second turn began")
	}
	intend(p, api.CancelAll, api.None{})
	contains(t, p.settled(), "end Stopped")
}

func TestStopEndsARunningMCPCall(t *testing.T) {
	d := newMCPDesktop(t, "stdio", statefulMCP, func(b *testenv.Bin) {
		b.Link("sleep")
		b.Script("wl-paste", `: >"$HOME/started"; exec sleep 600`)
	})
	p := d.openPanel(t)
	go func() {
		product.Eventually(t, "the call runs", func() bool { return exists(d.bin.Home + "/started") })
		_, _ = api.CancelAll.Call(t.Context(), p.Client, api.None{})
	}()
	d.attach("agent", nil).fails("omarchy_clipboard_read", `{}`)
	if log := d.log(); len(log) != 1 || log[0].Outcome != "cancelled" {
		t.Errorf("%+v", log)
	}
}

func TestStopEndsAnAutomaticReviewAndKeepsItsEvidence(t *testing.T) {
	l := newListener(t)
	l.UseModel(l.model.URL)
	l.model.Script(modeltest.Hang(""))
	l.bin.Write(".local/state/omarchy/notifications/quiet.json", `{"dnd":true}`)
	product.Eventually(t, "Do Not Disturb is on", func() bool { return strings.Contains(l.OK("digest", "status"), "Do Not Disturb") })
	l.slack("Ilka", "can you review the lease today?")
	l.bin.Write(".local/state/omarchy/notifications/quiet.json", `{"dnd":false}`)
	product.Eventually(t, "the model is asked", func() bool { return len(l.model.Requests()) == 1 })

	intend(l.openPanel(t), api.CancelAll, api.None{})
	product.Eventually(t, "the review ended", func() bool { return product.JSON[api.Status](l.Otomo, "status").Working == 0 })
	if made := l.OK("digest", "list"); made != "" {
		t.Error(made)
	}
	l.UseModel(l.model.URL, "digest.use_model = 'never'")
	contains(t, l.OK("digest"), "review the lease")
}

func TestAPanelThatReadsNothingHoldsUpNobody(t *testing.T) {
	w := newWorld(t)
	p := w.openPanel(t)
	stalled, err := net.Dial("unix", w.Dirs.Socket())
	testenv.Must(t, err)
	defer stalled.Close()
	fmt.Fprintln(stalled, `{"jsonrpc":"2.0","id":1,"method":"hello","params":{"protocol":1,"role":"panel"}}`)
	_, err = stalled.Read(make([]byte, 1))
	testenv.Must(t, err)

	// The card alone is more than a socket buffers.
	w.model.Script(modeltest.Call("write_file", `{"path":"big","content":"`+strings.Repeat(`many words\n`, 40_000)+`"}`), modeltest.Say("Fine."))
	intend(p, api.AskChat, api.ChatQuestion{Text: "write"})
	intend(p, api.AnswerCard, api.CardAnswer{ID: (<-p.cards).ID, Choice: api.Decline})
	contains(t, p.settled(), "you declined", "Fine.")
	w.OK("stop")
}

func TestWhatIsTypedIsOfferedAndNeverRunsByAccident(t *testing.T) {
	p := newDesktop(t).openPanel(t)
	offers := func(typed string) []api.Offer { return intend(p, api.ListOffers, api.Query{Text: typed}) }
	if found := offers("what is a theme?"); len(found) > 0 {
		t.Errorf("a question got %+v", found)
	}
	if found := offers("omarchy theme set "); len(found) != 1 || found[0].Fill == "" {
		t.Errorf("a command with no argument got %+v", found)
	}
	if found := offers("omarchy theme set 'Tokyo Night'"); len(found) != 1 || string(found[0].Args) != `{"args":["Tokyo Night"],"route":"omarchy theme set"}` {
		t.Errorf("a whole command got %+v", found)
	}
	if found := offers("focus foo"); len(found) == 0 || found[0].Kind != "window" || !found[0].Leaves {
		t.Errorf("a window's name got %+v", found)
	}
	intend(p, api.PickOffer, offers("omarchy system reboot ")[0].Suggestion)
	intend(p, api.AnswerCard, api.CardAnswer{ID: (<-p.cards).ID, Choice: api.Dismiss})
	contains(t, p.settled(), "step refused")
}

func TestEverySettingsRowWorksAsItIsDrawn(t *testing.T) {
	w := newWorld(t)
	w.model.Script(modeltest.Say("Noted, kumquat."))
	p := w.openPanel(t)
	p.ask("hello")
	w.OK("memory", "add", "likes persimmons")
	for _, section := range intend(p, api.ListSettings, api.None{}) {
		for _, row := range section.Rows {
			switch {
			case row.Key != "":
				intend(p, api.SetSetting, api.Setting{Key: row.Key, Value: row.Value})
			case row.Method == string(api.ClearData) && row.Confirm != "":
				intend(p, api.Method[any, api.Message](row.Method), row.Params)
			}
		}
	}
	if w.onDisk(t, "kumquat") || w.onDisk(t, "persimmons") || p.shown() != "" {
		t.Error("cleared data is still there")
	}

	intend(p, api.SetSetting, api.Setting{Key: "panel.reduced_motion", Value: "true"})
	intend(p, api.SetQuickActions, api.QuickActions{Actions: []api.QuickAction{{Prompt: " Weather? "}}})
	if _, err := api.SetQuickActions.Call(t.Context(), p.Client, api.QuickActions{Actions: slices.Repeat(p.status().QuickActions, 6)}); err == nil {
		t.Error("six quick actions were taken")
	}
	if s := p.status(); !s.ReducedMotion || !slices.Equal(s.QuickActions, []api.QuickAction{{Label: "Weather?", Prompt: "Weather?"}}) {
		t.Errorf("%+v", s)
	}
}

func TestAServerIsSavedOnlyOnceItAnswersAndUnderANameOfItsOwn(t *testing.T) {
	w := newWorld(t)
	p, other := w.openPanel(t), modeltest.Start(t)
	before := read(t, w.Dirs.ConfigFile())
	if _, err := api.ConnectProvider.Call(t.Context(), p.Client, api.ProviderLogin{URL: "not a URL"}); err == nil || read(t, w.Dirs.ConfigFile()) != before {
		t.Errorf("a bad address gave %v", err)
	}
	list := intend(p, api.ConnectProvider, api.ProviderLogin{URL: strings.TrimSuffix(other.URL, "/v1")})
	if !slices.Equal(list.Models, []string{"local2/mock"}) {
		t.Fatalf("%+v", list)
	}
	intend(p, api.UseModel, api.Named{ID: list.Models[0]})
	other.Script(modeltest.Say("From the other."))
	contains(t, p.ask("who?"), "From the other.")
}

func TestStartReplacesOnlyAnOlderDaemon(t *testing.T) {
	w := newWorld(t)
	first := product.JSON[api.Status](w.Otomo, "start").PID
	if again := product.JSON[api.Status](w.Otomo, "start").PID; again != first {
		t.Error("a current daemon was replaced")
	}
	rebuilt := filepath.Join(w.bin.Dir, "otomo")
	syscall.ForkLock.RLock()
	err := os.WriteFile(rebuilt, []byte(read(t, w.Binary)), 0o755)
	syscall.ForkLock.RUnlock()
	testenv.Must(t, err)
	if w.Binary = rebuilt; product.JSON[api.Status](w.Otomo, "start").PID == first {
		t.Error("the old daemon still serves")
	}
}
