package tools_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/gate"
	"otomo/internal/gate/undo"
	"otomo/internal/testenv"
	"otomo/internal/tools"
	"otomo/internal/tools/toolstest"
)

type echoParams struct {
	Text    string   `json:"text" desc:"What to say"`
	Mode    string   `json:"mode,omitempty" enum:"plain,outside" default:"plain"`
	Limit   int      `json:"limit,omitempty" default:"20"`
	Words   []string `json:"words,omitempty"`
	Quietly *bool    `json:"quietly,omitempty"`
}

func echoBench(t *testing.T) *toolstest.Bench {
	b := toolstest.New(t)
	tools.Add(b.Box, tools.Tool{Name: "echo", Private: true}, func(_ context.Context, _ *gate.Caller, p echoParams) (*tools.Step, error) {
		return &tools.Step{Action: gate.Action{Effect: gate.Read}, Run: func(context.Context) (*tools.Result, error) {
			return &tools.Result{Data: p, Outside: p.Mode == "outside"}, nil
		}}, nil
	})
	return b
}

func TestTheSchemaComesFromTheStruct(t *testing.T) {
	got, err := json.Marshal(echoBench(t).Box.All()[1].Schema())
	const want = `{"type":"object","properties":{"limit":{"type":"integer","default":20},` +
		`"mode":{"type":"string","enum":["plain","outside"],"default":"plain"},"quietly":{"type":"boolean"},` +
		`"text":{"type":"string","description":"What to say"},"words":{"type":"array","items":{"type":"string"}}},"required":["text"]}`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestArgumentsAreReadKindlyOrRefusedClearly(t *testing.T) {
	b := echoBench(t)
	for args, want := range map[string]string{
		`{"text":"<a>"}`: `{"text":"<a>","mode":"plain","limit":20}`,
		`{"text":3,"mode":"","limit":"5","words":[1,"b"],"quietly":"false"}`: `{"text":"3","mode":"plain","limit":5,"words":["1","b"],"quietly":false}`,
		`{"text":"","mode":"PLAIN","limit":null}`:                            `{"text":"","mode":"plain","limit":20}`,
		``:                            `"error":"text is required"`,
		`{"txet":"a"}`:                `"did_you_mean":["text"]`,
		`{"text":"a","mode":"plian"}`: `"accepts":["plain","outside"],"did_you_mean":["plain"]`,
		`{"text":"a","limit":1.5}`:    `limit must be a whole number`,
		`{"text":"a","words":"a b"}`:  `words must be an array of strings`,
		`{"text":{}}`:                 `text must be a string`,
		`{"text":"a"} {}`:             `must be one JSON object`,
		`[1]`:                         `must be one JSON object`,
	} {
		if got := b.Call("echo", args); !strings.Contains(string(got.JSON), want) {
			t.Errorf("%s:\n got %s\nwant %s", args, got.JSON, want)
		}
	}
}

func TestAToolThatIsNotOfferedCannotBeCalled(t *testing.T) {
	b := echoBench(t)
	if r := b.Call("ecko", "{}"); fmt.Sprint(r.Fields["did_you_mean"]) != "[echo]" {
		t.Errorf("a near miss: %s", r.JSON)
	}
	b.Caller.Outside = true
	if r := b.Call("echo", `{"text":"a"}`); r.Fields["reason"] != "not_found" {
		t.Errorf("from outside: %s", r.JSON)
	}
	b.NextTurn()
	b.Configure("tools.disabled = ['echo']")
	if r := b.Call("echo", `{"text":"a"}`); r.Refusal == nil || len(b.Box.Offered(false)) != 1 {
		t.Errorf("switched off: %s", r.JSON)
	}
}

func TestOutsideTextIsLabelledAndLosesItsCredentials(t *testing.T) {
	b := echoBench(t)
	if r := b.OK("echo", echoParams{Text: "is " + toolstest.Key}); r.Fields["text"] != "is [redacted]" || b.Caller.Exposed.Load() {
		t.Errorf("our own key: %s", r.JSON)
	}
	random, alphabet := rand.New(rand.NewPCG(7, 8)), []rune("\"\\\n {}é\x00,")
	for range 300 {
		letters := make([]rune, random.IntN(12))
		for i := range letters {
			letters[i] = alphabet[random.IntN(len(alphabet))]
		}
		noise := string(letters)
		r := b.OK("echo", echoParams{Text: noise + "\nghp_" + strings.Repeat("a", 36) + " " + noise, Mode: "outside"})
		if r.Fields["text"] != noise+"\n[redacted] "+noise || r.Fields["untrusted"] == nil || !b.Caller.Exposed.Load() {
			t.Fatalf("%q: %s", noise, r.JSON)
		}
	}
}

// undoBench has a tool whose steps, when undone, add their name to the list.
func undoBench(t *testing.T) (*toolstest.Bench, *[]string) {
	b, undone := toolstest.New(t), new([]string)
	type params struct {
		Name string `json:"name"`
		Kind string `json:"kind,omitempty" default:"plain"`
	}
	revert := func(_ context.Context, r undo.Request, name string) error {
		*undone = append(*undone, name)
		switch name {
		case "stuck":
			return errors.New("not now")
		case "gone":
			return undo.ErrObsolete
		case "file":
			return r.Save(undo.Step{Kind: "plain", Data: "what it replaced"})
		}
		return nil
	}
	undo.Handle(b.Box.Journal, "plain", revert)
	undo.Handle(b.Box.Journal, tools.UndoAsks+"file", revert)
	tools.Add(b.Box, tools.Tool{Name: "act"}, func(_ context.Context, _ *gate.Caller, p params) (*tools.Step, error) {
		return &tools.Step{Action: gate.Action{Effect: gate.Reversible}, Run: func(context.Context) (*tools.Result, error) {
			return &tools.Result{Undo: &undo.Step{Kind: p.Kind, Summary: p.Name, Data: p.Name}}, nil
		}}, nil
	})
	return b, undone
}

func TestUndoWalksBackOneTurnAtATime(t *testing.T) {
	b, undone := undoBench(t)
	var turns []string
	for _, names := range [][]string{{"a", "b"}, {"stuck", "gone", "c"}, {"file"}} {
		b.NextTurn()
		turns = append(turns, b.Caller.Turn)
		for _, name := range names {
			b.OK("act", map[string]string{"name": name})
		}
	}
	saved := b.Undo().Fields["saved"]
	if r := b.Undo(); r.Problem == "" {
		t.Errorf("a step failed, yet: %s", r.JSON)
	}
	b.Undo()
	if r := b.Undo(); r.Problem != "there is nothing to undo" {
		t.Errorf("at the end: %s", r.JSON)
	}
	b.OK("undo", map[string]any{"turn": saved})
	b.Call("undo", map[string]any{"turn": turns[1]})
	if want := []string{"file", "c", "gone", "stuck", "b", "a", "what it replaced", "stuck"}; !slices.Equal(*undone, want) {
		t.Errorf("undone: %q", *undone)
	}
	left, err := b.Box.Journal.Turns(t.Context(), "", 10)
	testenv.Must(t, err)
	if len(left) != 1 || !slices.Equal(left[0].Steps, []string{"stuck"}) {
		t.Errorf("left: %+v", left)
	}
}

func TestAnAgentUndoesOnlyItsOwnCallsAndAsksForData(t *testing.T) {
	b, undone := undoBench(t)
	b.OK("act", `{"name":"mine","kind":"data.file"}`)
	turn := b.Caller.Turn
	b.Caller = &gate.Caller{Name: "another agent", Outside: true}
	b.Call("undo", "{}")
	b.Call("undo", map[string]string{"turn": turn})
	b.NextTurn()
	b.Call("undo", "{}")
	if len(*undone) > 0 {
		t.Fatalf("undone: %q", *undone)
	}
	b.User.Answer = api.Once
	if b.OK("undo", "{}"); len(*undone) != 1 {
		t.Errorf("undone: %q", *undone)
	}
}

func TestAPanicFailsOnlyItsOwnCall(t *testing.T) {
	b := echoBench(t)
	tools.Add(b.Box, tools.Tool{Name: "faulty"}, func(_ context.Context, _ *gate.Caller, p echoParams) (*tools.Step, error) {
		if p.Text == "planning" {
			panic(p.Text)
		}
		return &tools.Step{Action: gate.Action{Effect: gate.Input}, Run: func(context.Context) (*tools.Result, error) { panic(p.Text) }}, nil
	})
	b.User.Answer = api.Once
	for _, when := range []string{"planning", "running", "running again"} {
		if r := b.Call("faulty", map[string]string{"text": when}); !strings.Contains(r.Problem, "bug in Otomo ("+when+")") {
			t.Errorf("got %s", r.JSON)
		}
	}
}

func TestAToolIsOfferedOnlyWhileItIsReady(t *testing.T) {
	b := toolstest.New(t)
	problem := errors.New("plug it in")
	tools.Add(b.Box, tools.Tool{Name: "lamp", Ready: func(*config.Config) error { return problem }},
		func(context.Context, *gate.Caller, struct{}) (*tools.Step, error) { return nil, errors.New("planned") })
	for _, want := range []string{"plug it in", "planned"} {
		offered := slices.Contains(b.Box.Offered(false), b.Box.Find("lamp"))
		if got := b.Call("lamp", `{}`).Problem; got != want || offered != (problem == nil) {
			t.Errorf("got %q, offered %v; want %q", got, offered, want)
		}
		problem = nil
	}
}
