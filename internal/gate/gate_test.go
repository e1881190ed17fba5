package gate_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"otomo/internal/api"
	"otomo/internal/gate"
	"otomo/internal/sys/web"
	"otomo/internal/testenv"
	"otomo/internal/tools/toolstest"
)

var reboot = gate.Action{
	Tool: "omarchy_run", Effect: gate.Consequential, Route: "omarchy system reboot", Group: "system",
	Spellings: []string{"omarchy reboot"}, Scope: &gate.Scope{Key: "reboot", Words: "reboot"},
}

func with(effect gate.Effect) gate.Action {
	a := reboot
	a.Effect = effect
	return a
}

// try returns "ran", or how the action was refused.
func try(t *testing.T, b *toolstest.Bench, a gate.Action) string {
	t.Helper()
	ran := false
	err := b.Box.Gate.Run(t.Context(), b.Caller, a, func(bool) (gate.Ending, error) {
		ran = true
		return gate.Ending{}, nil
	})
	refusal, refused := errors.AsType[*gate.Refusal](err)
	switch {
	case ran == refused:
		t.Fatalf("ran %v, error %v", ran, err)
	case ran:
		return "ran"
	case refusal.Consent == "":
		return "refused"
	}
	return string(refusal.Consent)
}

func expect(t *testing.T, b *toolstest.Bench, a gate.Action, want string) {
	t.Helper()
	if got := try(t, b, a); got != want {
		t.Errorf("%s %s: got %s, want %s", a.Effect, a.Route, got, want)
	}
}

type silence struct{}

func (silence) Approve(ctx context.Context, _ api.Card) (api.Choice, error) {
	<-ctx.Done()
	return "", ctx.Err()
}

func TestTheCallerLearnsWhyItWasRefused(t *testing.T) {
	b := toolstest.New(t)
	for answer, want := range map[api.Choice]string{
		api.Once: "ran", api.Decline: "declined", api.Dismiss: "cancelled", "": "unreachable", api.ThisTurn: "declined",
	} {
		b.NextTurn()
		b.User.Answer = answer
		expect(t, b, reboot, want)
	}
	b.NextTurn()
	b.User.Answer, b.User.Meanwhile = api.Once, func() { b.Locked.Store(true) }
	expect(t, b, reboot, "locked")
	b.Locked.Store(false)
	synctest.Test(t, func(t *testing.T) {
		b.Caller = &gate.Caller{Approver: silence{}}
		expect(t, b, reboot, "timed_out")
	})
}

func TestNoPolicyRunsWhatItMustNot(t *testing.T) {
	b := toolstest.New(t)
	random := rand.New(rand.NewPCG(5, 6))
	coin := func() bool { return random.IntN(2) == 0 }
	list := func(on bool, item string) string { return map[bool]string{true: "['" + item + "']", false: "[]"}[on] }
	effects := []gate.Effect{gate.Read, gate.Reversible, gate.Consequential, gate.Input, gate.Unknown, gate.RunsAnything, gate.Sends, gate.Root}
	for range 600 {
		deny, allow, group, ask, auto, yes := random.IntN(4) == 0, coin(), coin(), coin(), coin(), coin()
		policy := fmt.Sprintf("[policy]\ndeny=%s\nallow=%s\nallow_groups=%s\nask=%v\ndangerous_auto_approve=%v",
			list(deny, "omarchy reboot"), list(allow, reboot.Route), list(group, "system"), ask, auto)
		b.Configure(policy)
		b.NextTurn()
		b.User.Answer = map[bool]api.Choice{true: api.Once, false: api.Decline}[yes]
		effect := effects[random.IntN(len(effects))]

		want := ask && yes || effect == gate.Read || effect == gate.Reversible
		want = want || effect != gate.Sends && (auto || allow) || effect == gate.Consequential && group
		want = want && !deny && effect != gate.Root
		if got := try(t, b, with(effect)); (got == "ran") != want {
			t.Fatalf("%s with yes=%v: %s under\n%s", effect, yes, got, policy)
		}
	}
	if grants, _ := b.Box.Gate.Grants(t.Context()); len(grants) > 0 {
		t.Errorf("auto-approve left grants: %v", grants)
	}
}

func TestDenyBeatsGrantsPicksAndOpenCards(t *testing.T) {
	b := toolstest.New(t)
	b.User.Answer, b.User.Meanwhile = api.Always, func() { b.Configure("policy.deny = ['omarchy system']") }
	expect(t, b, reboot, "refused")
	for _, rule := range []string{"omarchy-system-reboot", "Omarchy  System *", "system reboot", "omarchy reboot", "omarchy_run", "*"} {
		b.Configure("policy.deny = ['" + rule + "']")
		b.Caller.Picked = true
		expect(t, b, reboot, "refused")
	}
	b.Configure("policy.deny = ['omarchy sys', 'omarchy system reboot now', '']")
	expect(t, b, reboot, "ran")
}

func TestGrantsLastAsLongAsTheySay(t *testing.T) {
	b := toolstest.New(t)
	give := func(choice api.Choice, a gate.Action) {
		b.User.Answer = choice
		expect(t, b, a, "ran")
		b.User.Answer = ""
	}
	give(api.ThisTurn, with(gate.Input))
	expect(t, b, with(gate.Input), "ran")
	b.NextTurn()
	expect(t, b, with(gate.Input), "unreachable")

	give(api.ThisConversation, reboot)
	b.NextTurn()
	expect(t, b, reboot, "ran")
	b.Caller.Conversation = "another"
	expect(t, b, reboot, "unreachable")

	give(api.Always, reboot)
	testenv.Must(t, b.Box.Gate.ExpireGrants(t.Context(), time.Now().Add(time.Hour)))
	expect(t, b, reboot, "ran")
	expect(t, b, with(gate.Sends), "unreachable")
	b.Caller.Name = "someone else"
	expect(t, b, reboot, "unreachable")

	b.NextTurn()
	grants, err := b.Box.Gate.Grants(t.Context())
	if err != nil || len(grants) != 1 || grants[0].Words != "reboot" {
		t.Fatalf("%+v, %v", grants, err)
	}
	testenv.Must(t, b.Box.Gate.Revoke(t.Context(), grants[0].ID))
	expect(t, b, reboot, "unreachable")
}

func TestInputWaitsWhileACardIsOpen(t *testing.T) {
	b := toolstest.New(t)
	typed := make(chan string, 1)
	b.User.Answer, b.User.Meanwhile = api.Once, func() {
		go func() {
			_ = b.Box.Gate.Run(t.Context(), &gate.Caller{Picked: true}, with(gate.Input), func(bool) (gate.Ending, error) {
				return gate.Ending{}, nil
			})
			typed <- "keys"
		}()
		select {
		case <-typed:
			t.Fatal("input was sent while a card was open")
		case <-time.After(100 * time.Millisecond):
		}
	}
	expect(t, b, reboot, "ran")
	<-typed
}

func TestTypingThatWaitsCanBeCancelled(t *testing.T) {
	b := toolstest.New(t)
	typing := with(gate.RunsAnything)
	typing.Types = true
	b.User.Answer, b.User.Meanwhile = api.Once, func() {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		err := b.Box.Gate.Run(ctx, &gate.Caller{Picked: true}, typing, func(bool) (gate.Ending, error) { return gate.Ending{}, nil })
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("typing while a card was open gave %v", err)
		}
	}
	expect(t, b, reboot, "ran")
}

func TestAGrantTypesNothingIntoTheLockScreen(t *testing.T) {
	b := toolstest.New(t)
	b.User.Answer = api.ThisTurn
	expect(t, b, with(gate.Input), "ran")
	b.Locked.Store(true)
	expect(t, b, with(gate.Input), "locked")
	b.Locked.Store(false)
	expect(t, b, with(gate.Input), "ran")
}

func TestARefusedCallerCannotNag(t *testing.T) {
	b := toolstest.New(t)
	b.User.Answer = api.Decline
	route := func(n int) gate.Action { return gate.Action{Effect: gate.Unknown, Route: fmt.Sprint("route ", n)} }
	for _, c := range []struct {
		route int
		want  string
	}{{1, "declined"}, {1, "not_asked_again"}, {2, "declined"}, {3, "declined"}, {4, "not_asked_again"}} {
		expect(t, b, route(c.route), c.want)
	}
	b.NextTurn() // the user has spoken again
	expect(t, b, route(1), "declined")

	synctest.Test(t, func(t *testing.T) {
		for _, c := range []struct {
			wait time.Duration
			want string
		}{{0, "declined"}, {299, "not_asked_again"}, {2, "declined"}, {599, "not_asked_again"}, {602, "declined"}} {
			time.Sleep(c.wait * time.Second)
			b.Caller = &gate.Caller{Name: "agent", Outside: true, Approver: b.User}
			expect(t, b, route(1), c.want)
		}
		b.User.Cards()
		for n := range 20 {
			b.Caller = &gate.Caller{Name: fmt.Sprint("agent ", n), Outside: true, Approver: b.User}
			try(t, b, route(1))
		}
		if n := len(b.User.Cards()); n != 11 {
			t.Errorf("changing names got %d more cards, want 11", n)
		}
	})
}

func TestOutsideTextCannotCarryAnythingOut(t *testing.T) {
	b := toolstest.New(t)
	b.Configure("policy.allow = ['omarchy launch browser']")
	open := func(raw string) gate.Action {
		u, err := web.ParseURL(raw)
		testenv.Must(t, err)
		return gate.Action{Effect: gate.Reversible, Route: "omarchy launch browser", Opens: u}
	}
	remember := gate.Action{Effect: gate.Reversible, Remembers: true}
	b.Caller.Said = "open given.example/page please"
	expect(t, b, open("https://site.example/"), "ran")
	expect(t, b, open("https://site.example/?q=data"), "unreachable")
	expect(t, b, remember, "ran")

	b.Caller.Exposed.Store(true)
	expect(t, b, open("https://data.site.example/"), "unreachable")
	expect(t, b, open("https://given.example/page"), "ran")
	expect(t, b, remember, "unreachable")

	b.User.Answer = api.Always
	expect(t, b, open("https://site.example/a"), "ran")
	b.User.Answer = ""
	expect(t, b, open("https://SITE.example/b"), "ran")
	expect(t, b, open("https://sub.site.example/b"), "unreachable")

	b.Caller = &gate.Caller{Name: "agent", Outside: true}
	expect(t, b, open("https://site.example/"), "unreachable")
	expect(t, b, remember, "unreachable")
}

func TestSecretsAskAndOwnFilesAreClosed(t *testing.T) {
	b := toolstest.New(t)
	link := b.Home + "/innocent"
	testenv.Must(t, os.Symlink(b.Write(".aws/config", ""), link))
	expect(t, b, gate.Action{Effect: gate.Read, Reads: []string{b.Home + "/notes"}}, "ran")
	expect(t, b, gate.Action{Effect: gate.Read, Reads: []string{link}}, "unreachable")
	b.User.Answer = api.Once
	for _, own := range []string{b.Own.KeyFile(), b.Own.ConfigFile(), b.Own.Database() + "-wal", b.Own.Socket()} {
		expect(t, b, gate.Action{Effect: gate.Read, Reads: []string{link, own}}, "refused")
		expect(t, b, gate.Action{Effect: gate.Consequential, Touches: []string{own}}, "refused")
	}
}

func TestACardShowsEverythingAndHidesNothing(t *testing.T) {
	b := toolstest.New(t)
	a := with(gate.Sends)
	a.Summary, a.Detail = "Send\nApproved", strings.Repeat("x", 200_000)+"\u202e\x1b[8m"
	try(t, b, a)
	card := b.User.Cards()[0]
	if card.Caller != "assistant" || card.Summary != "Send<U+000A>Approved" || card.Detail != a.Detail[:200_000]+"<U+202E><U+001B>[8m" ||
		!slices.Equal(card.Choices, []api.Choice{api.Once}) {
		t.Errorf("%q by %q, choices %v", card.Summary, card.Caller, card.Choices)
	}
}

func TestEveryCallIsLoggedWithItsOutcome(t *testing.T) {
	b := toolstest.New(t)
	try(t, b, with(gate.Read))
	try(t, b, reboot)
	b.Call("no_such_tool", "{}")
	entries, err := b.Log.Tail(10)
	testenv.Must(t, err)
	var got []string
	for _, e := range entries {
		got = append(got, fmt.Sprint(e.Caller, " ", e.Tool, " ", e.Outcome, " ", e.Consent))
	}
	if want := []string{"assistant omarchy_run ok ", "assistant omarchy_run refused unreachable", "assistant no_such_tool error "}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
