package clip

import (
	"context"
	"image"
	"math/rand/v2"
	"strings"
	"testing"

	"otomo/internal/api"
	"otomo/internal/sys/text"
)

func pickedWith(element string) string {
	return `{"v":1,"type":"picked","id":"c","element":` + element + `}`
}

func TestOnlyTheSchemaIsTaken(t *testing.T) {
	for _, tc := range []struct{ name, message, want string }{
		{"another version", `{"v":2,"type":"ready","id":"c"}`, "version 2"},
		{"a command", `{"v":1,"type":"tool.call","id":"c"}`, "no known kind"},
		{"a field of its own", `{"v":1,"type":"ready","id":"c","method":"ask"}`, "unknown field"},
		{"a value", pickedWith(`{"tag":"input","value":"x"}`), "unknown field"},
		{"no clip", `{"v":1,"type":"ready"}`, "no known kind"},
		{"no element", `{"v":1,"type":"picked","id":"c"}`, "no known kind"},
		{"too deep", pickedWith(strings.Repeat(`{"children":[`, maxDepth+2) + strings.Repeat(`]}`, maxDepth+2)), "too large"},
		{"too wide", pickedWith(`{"children":[` + strings.Repeat(`{},`, maxNodes) + `{}]}`), "too large"},
		{"too long", pickedWith(`{"text":"` + strings.Repeat("x", 1<<20) + `"}`), "too long"},
	} {
		if _, err := parseAnswer(tc.message); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s: got %v", tc.name, err)
		}
	}
}

func TestAddressesLoseWhatCouldSignOneIn(t *testing.T) {
	for in, want := range map[string]string{
		"see https://a.example/b/c?t=1#f now":           "see https://a.example/b/c now",
		"HTTP://me:pw@a.example:8080/b;sid=1":           "http://a.example:8080/b",
		"https://a.example/reset/9f8Q2xZ7k1":            "https://a.example/",
		"https://a.example/%zz?t=1":                     "[redacted]",
		"www.a.example/b?t=1":                           "www.a.example/b",
		"https://github.com/a/b/commit/9f8e2d7c1b3a5f6": "https://github.com/a/b/commit/9f8e2d7c1b3a5f6",
		"is it 3.5/5? yes, see issue #4":                "is it 3.5/5? yes, see issue #4",
	} {
		if got := scrub(in); got != want {
			t.Errorf("%q became %q", in, got)
		}
	}
}

func TestAnElementIsPlacedWithoutItsWindowsShadow(t *testing.T) {
	window, want := image.Rect(100, 50, 900, 650), image.Rect(120, 150, 320, 200)
	for _, tc := range []struct {
		name  string
		spot  spot
		scale float64
	}{
		{"no shadow", spot{20, 100, 200, 50, 800}, 1},
		{"a tiled window's margin, at twice the scale", spot{60, 220, 400, 100, 1640}, 2},
		{"a floating window's shadow", spot{36, 110, 200, 50, 832}, 1},
	} {
		if got := tc.spot.within(window, tc.scale); got != want {
			t.Errorf("%s: got %v", tc.name, got)
		}
	}
}

func TestAnAnswerCountsOnlyFromTheRelayThatWasAsked(t *testing.T) {
	var relays Relays
	asked, leave := context.WithCancel(t.Context())
	defer leave()
	relays.Join(asked, 1, func(api.Event) {})
	relays.Join(t.Context(), 2, func(api.Event) {})
	exchange := relays.open(relays.connected()[0], "c")
	const message = `{"v":1,"type":"ready","id":"c"}`
	if relays.Answer(t.Context(), message) == nil || relays.Answer(asked, `{"v":1,"type":"ready","id":"other"}`) == nil {
		t.Error("a stray answer was taken")
	}
	if err := relays.Answer(asked, message); err != nil || exchange.ask(t.Context(), api.ProbeEvent).Type != ready {
		t.Errorf("the answer was lost: %v", err)
	}
	if relays.close(exchange); relays.Answer(asked, message) == nil {
		t.Error("a late answer was taken")
	}
}

// checkAnswer holds that whatever is taken makes a clean, bounded item.
func checkAnswer(t *testing.T, message string) {
	a, err := parseAnswer(message)
	if err != nil || a.Type != picked {
		return
	}
	item := a.item(nil)
	all := item.name + item.source + item.element + item.text + item.preview(item.forms()[0])
	if all != text.Clean(all) || len([]rune(item.element)) > maxText || len([]rune(item.text)) > maxText {
		t.Errorf("%s became %q", message, all)
	}
}

func TestAnyElementMakesACleanItem(t *testing.T) {
	keys := []string{"tag", "text", "role", "name", "state", "link"}
	values := []string{"", "p", `\u001b[2J`, `\u202e`, `a\nb`, "https://a.example/?q", "javascript:x", strings.Repeat("ab ", 5000)}
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		element := "{}"
		for range random.IntN(4) {
			element = `{"` + keys[random.IntN(len(keys))] + `":"` + values[random.IntN(len(values))] + `","children":[` + element + `]}`
		}
		checkAnswer(t, pickedWith(element))
	}
}

func FuzzAnswer(f *testing.F) {
	f.Add(pickedWith(`{"tag":"a","link":"https://a.example/?q","children":[{"text":"b"}]}`))
	f.Fuzz(checkAnswer)
}
