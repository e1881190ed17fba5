package e2e

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"otomo/internal/api"
	"otomo/internal/testenv"
	"otomo/test/product"
)

// panel connects as the desktop's panel, and passes on its cards as they open and close.
func (d *mcpDesktop) panel() (*api.Client, chan api.Event) {
	cards := make(chan api.Event, 64)
	return d.Connect(api.Panel, func(e api.Event) {
		if e.Type == api.CardOpened || e.Type == api.CardClosed {
			cards <- e
		}
	}), cards
}

func (d *mcpDesktop) reboots() int {
	return strings.Count(strings.Join(d.omarchy.Started(), "\n"), "omarchy-system-reboot")
}

func answering(answer func(context.Context, *sdk.ElicitParams) (*sdk.ElicitResult, error)) *sdk.ClientOptions {
	return &sdk.ClientOptions{ElicitationHandler: func(ctx context.Context, r *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
		return answer(ctx, r.Params)
	}}
}

// acceptingLate says yes once the question has run out. It may outlast the call,
// so it starts no command that the test's end would kill.
func (d *mcpDesktop) acceptingLate(content map[string]any) *sdk.ClientOptions {
	return answering(func(ctx context.Context, _ *sdk.ElicitParams) (*sdk.ElicitResult, error) {
		product.Eventually(d.t, "the question ran out", func() bool {
			return ctx.Err() != nil || strings.Contains(read(d.t, d.Dirs.State+"/activity.jsonl"), "timed_out")
		})
		return &sdk.ElicitResult{Action: "accept", Content: content}, nil
	})
}

func TestAnMCPClientThatCanAskDoesSoItself(t *testing.T) {
	everyMCPWay(t, func(t *testing.T, d *mcpDesktop) {
		always := func(name, action string, content map[string]any) (mcpClient, *atomic.Int32) {
			asked := new(atomic.Int32)
			return d.attach(name, answering(func(_ context.Context, form *sdk.ElicitParams) (*sdk.ElicitResult, error) {
				asked.Add(1)
				contains(t, form.Message, "mcp:"+name+" asks", "omarchy system reboot")
				return &sdk.ElicitResult{Action: action, Content: content}, nil
			})), asked
		}
		for name, no := range map[string]struct {
			action  string
			content map[string]any
			consent string
		}{"a": {"decline", nil, "declined"}, "b": {"cancel", nil, "cancelled"}, "c": {"accept", map[string]any{"allow": "decline"}, "declined"}} {
			c, asked := always(name, no.action, no.content)
			c.fails("omarchy_run", rebootArgs, `"consent":"`+no.consent+`"`)
			c.fails("omarchy_run", rebootArgs, `"consent":"not_asked_again"`)
			if asked.Load() != 1 || d.reboots() != 0 {
				t.Fatalf("%s: asked %d times, rebooted %d", name, asked.Load(), d.reboots())
			}
		}
		for name, yes := range map[string]struct {
			content map[string]any
			asks    int32
		}{"once": {nil, 2}, "always": {map[string]any{"allow": "always"}, 1}} {
			c, asked := always(name, "accept", yes.content)
			c.ok("omarchy_run", rebootArgs)
			c.ok("omarchy_run", rebootArgs)
			if granted := strings.Contains(c.read("omarchy://permissions"), "reboot"); asked.Load() != yes.asks || granted != (yes.asks == 1) {
				t.Errorf("%s: asked %d times; granted: %v", name, asked.Load(), granted)
			}
		}
		if d.reboots() != 4 {
			t.Error(d.omarchy.Started())
		}

		d.Configure("policy.ask_timeout_s = 1")
		d.attach("late", d.acceptingLate(nil)).fails("omarchy_run", rebootArgs, `"consent":"timed_out"`)

		d.Configure("mcp.ask_in_client = false")
		c, _ := always("unasked", "accept", nil)
		c.fails("omarchy_run", rebootArgs, `"consent":"unreachable"`)
	})
}

func TestAnMCPCallWaitsOnTheDesktopsCardAndWithdrawsIt(t *testing.T) {
	everyMCPWay(t, func(t *testing.T, d *mcpDesktop) {
		panel, cards := d.panel()
		progress := make(chan string, 64)
		c := d.attach("agent", &sdk.ClientOptions{ProgressNotificationHandler: func(_ context.Context, r *sdk.ProgressNotificationClientRequest) {
			progress <- r.Params.Message
		}})
		go func() {
			card := (<-cards).Card
			contains(t, card.Caller+" "+<-progress, "mcp:agent Waiting for the user's approval")
			_, _ = api.AnswerCard.Call(t.Context(), panel, api.CardAnswer{ID: card.ID, Choice: api.Once})
		}()
		call := toolCall("omarchy_run", rebootArgs)
		call.SetProgressToken("p")
		c.expect(false, call)
		<-cards

		ctx, drop := context.WithCancel(t.Context())
		go func() {
			<-cards
			drop()
		}()
		if _, err := c.CallTool(ctx, toolCall("omarchy_run", rebootArgs)); !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
		<-cards
		product.Eventually(t, "the drop was logged", func() bool { return len(d.log()) == 2 })
		if consent := d.log()[1].Consent; consent != "cancelled" || d.reboots() != 1 {
			t.Errorf("the consent is %s, after %d reboots", consent, d.reboots())
		}

		// Stopping with a card open ends the call, and still logs it.
		go func() { _, _ = d.attach("other", nil).CallTool(t.Context(), toolCall("omarchy_run", rebootArgs)) }()
		<-cards
		d.OK("stop")
		if log := d.log(); len(log) != 3 || log[2].Consent != "cancelled" {
			t.Errorf("%+v", log)
		}
	})
}

func TestAnAnswerFitsOneCallOfOneClientOnce(t *testing.T) {
	d := newMCPDesktop(t, "http", statelessMCP)
	options := answering(func(context.Context, *sdk.ElicitParams) (*sdk.ElicitResult, error) { return nil, errors.ErrUnsupported })
	options.MultiRoundTrip = &sdk.MultiRoundTripOptions{Disabled: true}
	ask := func(c mcpClient) (yes func(args string) *sdk.CallToolParams) {
		result, err := c.CallTool(t.Context(), toolCall("omarchy_run", rebootArgs))
		testenv.Must(t, err)
		return func(args string) *sdk.CallToolParams {
			call := toolCall("omarchy_run", args)
			call.RequestState, call.InputResponses = result.RequestState, sdk.InputResponseMap{"approval": &sdk.ElicitResult{Action: "accept"}}
			return call
		}
	}
	const stale = "no open request"
	first, second, third := d.attach("first", options), d.attach("second", options), d.attach("third", options)
	yes := ask(first)
	first.expect(true, yes(`{"route":"omarchy system lock"}`), stale)
	first.expect(true, yes(rebootArgs), stale)
	third.expect(true, ask(second)(rebootArgs), stale)

	yes = ask(third)
	third.expect(false, yes(`{ "route" : "omarchy system reboot" }`))
	third.expect(true, yes(rebootArgs), stale)

	for i, tightened := range []string{"policy.deny = ['omarchy system']", "mcp.read_only = true"} {
		d.Configure("")
		c := d.attach(fmt.Sprint("late", i), options)
		yes = ask(c)
		d.Configure(tightened)
		c.expect(true, yes(rebootArgs))
	}
	if d.reboots() != 1 || d.omarchy.Ran("omarchy-system-lock") {
		t.Error(d.omarchy.Started())
	}
}

func TestAYesToAnEarlierDaemonApprovesNothing(t *testing.T) {
	d := newMCPDesktop(t, "stdio", statefulMCP)
	asked, answers := make(chan bool), [2]chan string{make(chan string), make(chan string)}
	var count atomic.Int32
	c := d.attach("agent", answering(func(context.Context, *sdk.ElicitParams) (*sdk.ElicitResult, error) {
		mine := answers[count.Add(1)-1]
		asked <- true
		select {
		case action := <-mine:
			return &sdk.ElicitResult{Action: action}, nil
		case <-t.Context().Done():
			return nil, t.Context().Err()
		}
	}))
	go func() {
		<-asked
		d.Pipe("", "stop")
		<-asked
		answers[0] <- "accept"
		_ = c.Ping(t.Context(), nil)
		answers[1] <- "decline"
	}()
	c.fails("omarchy_run", rebootArgs, "may or may not")
	c.fails("omarchy_run", rebootArgs, `"consent":"declined"`)
}
