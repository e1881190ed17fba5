package history

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"otomo/internal/api"
	"otomo/internal/store"
	"otomo/internal/testenv"
)

type bench struct {
	*Store
	t    testing.TB
	path string
}

func open(t testing.TB, dir string) *bench {
	t.Helper()
	path := filepath.Join(dir, "otomo.db")
	db, err := store.Open(t.Context(), path)
	testenv.Must(t, err)
	t.Cleanup(func() { db.Close() })
	return &bench{New(db), t, path}
}

// chat starts a conversation, whose first turn has its id.
func (b *bench) chat(id, question string, rest ...Message) {
	b.t.Helper()
	testenv.Must(b.t, b.Start(b.t.Context(), id, "local/m", &Message{Role: User, Turn: id, Text: question}, 1000))
	b.add(id, id, rest...)
}

func (b *bench) add(id, turn string, messages ...Message) (last int64) {
	b.t.Helper()
	for _, m := range messages {
		m.Turn = turn
		testenv.Must(b.t, b.Append(b.t.Context(), id, &m))
		last = m.ID
	}
	return last
}

func (b *bench) wantContext(id string, want ...string) {
	b.t.Helper()
	summary, messages, err := b.Context(b.t.Context(), id)
	testenv.Must(b.t, err)
	got := []string{summary}
	for _, m := range messages {
		got = append(got, m.Text)
	}
	if !slices.Equal(got, want) {
		b.t.Errorf("context of %s is %q, want %q", id, got, want)
	}
}

func (b *bench) wantFound(query string, want ...string) {
	b.t.Helper()
	matches, err := b.Search(b.t.Context(), query, 10)
	testenv.Must(b.t, err)
	var got []string
	for _, m := range matches {
		got = append(got, m.Snippet)
	}
	if !slices.Equal(got, want) {
		b.t.Errorf("%q finds %q, want %q", query, got, want)
	}
}

func (b *bench) wantList(want ...string) {
	b.t.Helper()
	list, err := b.List(b.t.Context(), 0)
	testenv.Must(b.t, err)
	var got []string
	for _, c := range list {
		got = append(got, c.Title)
	}
	if !slices.Equal(got, want) {
		b.t.Errorf("the list is %q, want %q", got, want)
	}
}

func (b *bench) onDisk(word string) bool {
	b.t.Helper()
	return slices.ContainsFunc([]string{b.path, b.path + "-wal"}, func(path string) bool {
		data, err := os.ReadFile(path)
		testenv.Must(b.t, err)
		return bytes.Contains(bytes.ToLower(data), []byte(word))
	})
}

func TestACrashKeepsTheQuestionAndThePartialAnswer(t *testing.T) {
	b := open(t, t.TempDir())
	b.chat("a", "why is the sky blue?")
	answer := &Message{Role: Assistant, Turn: "a", Text: "Because", Partial: true}
	testenv.Must(t, b.Append(t.Context(), "a", answer))
	answer.Text = "Because of Rayleigh"
	testenv.Must(t, b.Update(t.Context(), answer))

	// The files, as a killed process leaves them.
	dir := t.TempDir()
	testenv.Must(t, os.CopyFS(dir, os.DirFS(filepath.Dir(b.path))))
	after := open(t, dir)
	after.wantContext("a", "", "why is the sky blue?", "Because of Rayleigh")
	after.wantFound("rayleigh", "Because of Rayleigh")

	b.wantFound("scattering")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	answer.Text, answer.Partial = "It is scattering", false
	testenv.Must(t, b.Update(cancelled, answer))
	b.wantFound("scattering", "It is scattering")
	b.wantFound("rayleigh")
}

func TestTheLeastRecentlyUsedConversationsAreDropped(t *testing.T) {
	b := open(t, t.TempDir())
	b.chat("a", "first")
	b.chat("b", "second", Message{Role: Assistant, Text: "zebra"})
	b.chat("c", "third")
	for range 50 {
		b.add("a", "later", Message{Role: User, Text: "more"})
	}
	b.wantList("first", "third", "second")
	testenv.Must(t, b.Start(t.Context(), "d", "m", &Message{Role: User, Text: "\x1b fourth\r\nline"}, 3))
	b.wantList("fourth line", "first", "third")
	b.wantFound("zebra")
	if err := b.Append(t.Context(), "b", &Message{Role: User}); err == nil || !strings.Contains(err.Error(), "no conversation") {
		t.Errorf("appending to a dropped conversation: %v", err)
	}
}

func TestLatestAndFind(t *testing.T) {
	b := open(t, t.TempDir())
	if _, err := b.Latest(t.Context()); !errors.Is(err, errEmpty) {
		t.Errorf("Latest of none: %v", err)
	}
	b.chat("abd", "one")
	b.chat("abc", "two")
	if id, _ := b.Latest(t.Context()); id != "abc" {
		t.Errorf("Latest is %q", id)
	}
	for prefix, want := range map[string]string{"ABD": "abd", "ab": "type more", "x": "no conversation", "%": "no conversation", "": "no conversation"} {
		if id, err := b.Find(t.Context(), prefix); !strings.Contains(fmt.Sprint(id, err), want) {
			t.Errorf("Find(%q) = %q, %v, want %q", prefix, id, err, want)
		}
	}
}

func TestStateIsKept(t *testing.T) {
	b := open(t, t.TempDir())
	b.chat("a", "hello")
	for _, want := range []State{{Model: "local/m"}, {Model: "x/y", Exposed: true, Families: []string{"screen"}, InputTokens: 7}} {
		if want.Exposed {
			testenv.Must(t, b.SetState(t.Context(), "a", want))
		}
		if got, err := b.State(t.Context(), "a"); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v, want %+v", got, err, want)
		}
	}
}

func TestASummaryHidesMessagesOnlyFromTheModel(t *testing.T) {
	b := open(t, t.TempDir())
	b.chat("a", "old question")
	upTo := b.add("a", "a", Message{Role: Assistant, Text: "old answer"})
	b.add("a", "t2", Message{Role: User, Text: "new question"})
	testenv.Must(t, b.Summarise(t.Context(), "a", "so far", upTo))
	b.wantContext("a", "so far", "new question")
	b.wantFound("answers", "old answer")
	b.wantFound("far")
	if shown, _ := b.Show(t.Context(), "a"); len(shown.Entries) != 3 || shown.Questions != 2 {
		t.Errorf("shown: %+v", shown)
	}
}

func TestExportShowsStepsButNotTheirResults(t *testing.T) {
	b := open(t, t.TempDir())
	b.chat("a", "fix *it*",
		Message{Role: Assistant, Data: []byte(`{"calls":[]}`)},
		Message{Role: Tool, Text: `{"text":"private"}`, Summary: "Read <a>.txt"},
		Message{Role: Tool, Text: `{}`, Summary: "Edit b", Problem: "declined"},
		Message{Role: Assistant, Text: "Try\x1b:\n```sh\nls", Partial: true})
	shown, err := b.Show(t.Context(), "a")
	testenv.Must(t, err)
	want := "# fix \\*it\\*\n\n" + shown.Created.Format("2006-01-02 15:04") + ", local/m\n\n## You\n\nfix *it*\n\n## Otomo\n\n" +
		"- Read \\<a\\>.txt\n- Edit b (failed: declined)\n\nTry:\n```sh\nls\n```\n\n*The answer was cut short.*\n"
	if got := shown.Markdown(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	b.wantFound("private")
}

func TestDeletingLeavesNoTextAndNoGrant(t *testing.T) {
	b := open(t, t.TempDir())
	b.chat("a", "about quokka", Message{Role: Assistant, Text: "a quokka"}, Message{Role: User, Text: "quokka?"})
	b.chat("b", "about wombat", Message{Role: Assistant, Text: "a wombat"})
	_, err := b.db.Exec(`INSERT INTO grants (caller, scope, within, words, created) VALUES ('c', 's', 'a', 'grant-a', 0), ('c', 's', '', 'always', 0)`)
	testenv.Must(t, err)
	if b.Delete(t.Context(), "a", "typo") == nil {
		t.Error("an unknown id was accepted")
	}
	b.wantList("about wombat", "about quokka")
	testenv.Must(t, b.Delete(t.Context(), "a", "a"))
	if b.onDisk("quokka") || b.onDisk("grant-a") || !b.onDisk("wombat") {
		t.Error("Delete erased too little or too much")
	}
	testenv.Must(t, b.DeleteAll(t.Context()))
	if b.onDisk("wombat") || !b.onDisk("always") {
		t.Error("DeleteAll erased too little or too much")
	}
}

func TestOldResultsExpire(t *testing.T) {
	b := open(t, t.TempDir())
	b.chat("a", "q", Message{Role: Tool, Text: "quokka", Time: time.UnixMilli(1)}, Message{Role: Tool, Text: "fresh"})
	testenv.Must(t, b.ExpireResults(t.Context(), time.UnixMilli(2)))
	b.wantContext("a", "", "q", expired, "fresh")
	if b.onDisk("quokka") {
		t.Error("the result is still on the disk")
	}
}

func TestPurgeErasesTheTurnAndEveryCopy(t *testing.T) {
	const fact = `My "quokka" <Zoë> lives at 12 Elm Street, behind the bakery.`
	quote := func(key, value string) string {
		doc, _ := json.Marshal(map[string]string{key: value, "id": "call_1"})
		return string(doc)
	}
	b := open(t, t.TempDir())
	b.chat("a", "note where the quokka is",
		Message{Role: Assistant, Data: []byte(quote("arguments", quote("text", fact)))},
		Message{Role: Tool, Text: "{}", Summary: "Remember: " + fact})
	testenv.Must(t, b.Summarise(t.Context(), "a", "They own a quokka.", b.add("a", "t2", Message{Role: User, Text: "thanks"})))
	b.chat("b", "Is it so that "+strings.ToUpper(strings.Replace(fact, " ", "\r\n", 2)),
		Message{Role: Assistant, Data: []byte(quote("arguments", quote("query", fact)))},
		Message{Role: Tool, Text: quote("text", fact), Summary: "Remember: " + fact[:50] + "…", Problem: fact},
		Message{Role: Assistant, Text: "yes", Data: []byte(quote("arguments", strings.TrimSuffix(quote("text", fact), `"}`)))})
	b.chat("c", "untouched")

	testenv.Must(t, b.Purge(t.Context(), api.Fact{Text: fact, Turn: "a"}))
	b.wantContext("a", "", "thanks")
	b.wantContext("b", "", "Is it so that [forgotten].", "", quote("text", "[forgotten]."), "yes")
	b.wantList("untouched", "Is it so that [forgotten].", "thanks")
	if _, messages, _ := b.Context(t.Context(), "b"); string(messages[1].Data) != quote("arguments", quote("query", "[forgotten].")) {
		t.Errorf("the call is now %s", messages[1].Data)
	}
	if b.onDisk("quokka") || b.onDisk("bakery") {
		t.Error("the fact is still on the disk")
	}
}

func TestPurgingAShortFactSparesOtherWordsAndKeys(t *testing.T) {
	b := open(t, t.TempDir())
	b.chat("a", "id idea", Message{Role: Tool, Text: `{"id":"the id"}`})
	testenv.Must(t, b.Purge(t.Context(), api.Fact{Text: "id"}))
	b.wantContext("a", "", "[forgotten] idea", `{"id":"the [forgotten]"}`)
}

func TestATurnPurgedWhileItRunsLeavesNoResultWithoutItsCall(t *testing.T) {
	b := open(t, t.TempDir())
	b.chat("a", "remember, then forget", Message{Role: Assistant, Data: []byte(`{"calls":[1]}`)})
	testenv.Must(t, b.Purge(t.Context(), api.Fact{Text: "something", Turn: "a"}))
	b.add("a", "a", Message{Role: Tool, Text: "{}"}, Message{Role: Assistant, Text: "done"})
	b.wantContext("a", "", "done")
}

// BenchmarkTurn measures each step with a full history, so that Start also drops a conversation.
func BenchmarkTurn(b *testing.B) {
	h := open(b, b.TempDir())
	const sentence = "Put the browser on workspace 3 and switch to a light theme"
	for range 1000 {
		h.chat(store.NewID(), sentence, Message{Role: Assistant, Text: sentence})
	}
	b.Run("Start", func(b *testing.B) {
		for b.Loop() {
			h.chat(store.NewID(), sentence)
		}
	})
	h.chat("long", sentence, slices.Repeat([]Message{{Role: Assistant, Text: sentence}}, 19)...)
	b.Run("Context", func(b *testing.B) {
		for b.Loop() {
			_, _, err := h.Context(b.Context(), "long")
			testenv.Must(b, err)
		}
	})
	for _, role := range []string{Assistant, User} {
		b.Run("Append/"+role, func(b *testing.B) {
			for b.Loop() {
				h.add("long", "turn", Message{Role: role, Text: sentence})
			}
		})
	}
}

func FuzzErase(f *testing.F) {
	f.Add("I like \"tea\" 🍵", `{"a":["i LIKE \"tea\" \ud83c\udf75"],"b" : "{\"c\":\"I like tea\"}"}`)
	f.Fuzz(func(t *testing.T, fact, saved string) {
		if fact = strings.Join(strings.Fields(strings.ToValidUTF8(fact, "")), " "); fact == "" || len(fact) > 1000 {
			t.Skip()
		}
		e := newEraser(fact)
		if erased := e.erase(saved); strings.HasPrefix(saved, "{") && json.Valid([]byte(saved)) && !json.Valid([]byte(erased)) {
			t.Errorf("%s became %s", saved, erased)
		}
		if erased := e.erase("- " + fact); !strings.Contains(erased, forgotten) {
			t.Errorf("%q is left as %q", fact, erased)
		}
	})
}
