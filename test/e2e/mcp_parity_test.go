package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"otomo/internal/desktop/omarchy"
	"otomo/internal/testenv"
	"otomo/test/product"
)

func TestCallsWrittenForMCPServerForOmarchyMeanTheSame(t *testing.T) {
	d := newMCPDesktop(t, "stdio", statelessMCP)
	c := d.attach("agent", nil)
	if c.ok("omarchy_audio", `{}`); !d.omarchy.Ran("omarchy-audio-output-volume raise") {
		t.Error("no level did not raise the volume:", d.omarchy.Started())
	}
	if c.ok("omarchy_audio", `{"action":"mute","level":"raise"}`); d.omarchy.Get("mute") != "on" {
		t.Error("the default level kept it from muting")
	}
	c.fails("omarchy_toggle", `{"feature":"wifi"}`, `"known":["bar"`)
	c.fails("omarchy_launch", `{"what":"mail"}`, `"known":["browser"`)
	c.fails("omarchy_theme", `{"action":"set"}`, "a name")
	contains(t, c.read("omarchy://command/omarchy theme set"), `"route":"omarchy theme set"`)
	d.Configure("policy.deny = ['theme bg']")
	contains(t, c.read("omarchy://permissions"), `"denied_routes":{"theme bg":["omarchy theme bg current",`)
}

func TestAThemeWithNoNameIsPickedInTheClient(t *testing.T) {
	everyMCPWay(t, func(t *testing.T, d *mcpDesktop) {
		const set = `{"action":"set"}`
		var asked atomic.Int32
		picking := func(name, action string, content map[string]any) mcpClient {
			return d.attach(name, answering(func(_ context.Context, form *sdk.ElicitParams) (*sdk.ElicitResult, error) {
				asked.Add(1)
				contains(t, fmt.Sprint(form.RequestedSchema), "Catppuccin Latte Nord Tokyo Night White")
				return &sdk.ElicitResult{Action: action, Content: content}, nil
			}))
		}
		nord := picking("a", "accept", map[string]any{"name": "Nord"})
		for config, refusal := range map[string]string{
			"mcp.read_only = true": "read-only", "tools.disabled = ['theme']": "switched off",
			"policy.deny = ['omarchy theme set']": `"rule"`, "mcp.ask_in_client = false": "a name",
		} {
			d.Configure(config)
			if nord.fails("omarchy_theme", set, refusal); asked.Load() != 0 {
				t.Fatal("the user was asked despite", config)
			}
		}
		d.Configure("policy.deny = ['omarchy theme set white']")
		picking("b", "accept", map[string]any{"name": "White"}).fails("omarchy_theme", set, `"rule"`)
		if nord.ok("omarchy_theme", set, `"target":"Nord"`); d.omarchy.Theme() != "nord" {
			t.Error("the theme is", d.omarchy.Theme())
		}

		d.Configure("policy.ask_timeout_s = 1")
		late := d.attach("late", d.acceptingLate(map[string]any{"name": "White"}))
		late.fails("omarchy_theme", set, `"consent":"timed_out"`)
		if late.fails("omarchy_theme", set, `"consent":"not_asked_again"`); d.omarchy.Theme() != "nord" {
			t.Error("a late answer set", d.omarchy.Theme())
		}
	})
}

func TestTheTokenInACallsArgumentsStaysOutOfTheLog(t *testing.T) {
	d := newMCPDesktop(t, "stdio", statelessMCP)
	c, token := d.attach("agent", nil), d.MCPToken()
	c.ok("omarchy_search_commands", `{"query":"`+strings.Repeat("x ", 40)+token+`"}`, "[redacted]")
	c.fails("omarchy_run", `{"route":"`+token+`"}`)
	if lacks(t, d.OK("--json", "activity"), token[:16]); len(d.log()) != 2 {
		t.Errorf("%+v", d.log())
	}
}

func TestAGrantStaysWithTheClientThatGotIt(t *testing.T) {
	d := newMCPDesktop(t, "stdio", statelessMCP)
	always := answering(func(context.Context, *sdk.ElicitParams) (*sdk.ElicitResult, error) {
		return &sdk.ElicitResult{Action: "accept", Content: map[string]any{"allow": "always"}}, nil
	})
	d.attach("trusted", always).ok("omarchy_run", rebootArgs)

	var lines []string
	for i, name := range []string{"other", "trusted"} {
		lines = append(lines, fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":{"protocolVersion":%q,"capabilities":{},"clientInfo":{"name":"other","version":"1"},`+
			`"name":"omarchy_run","arguments":%s,"_meta":{"io.modelcontextprotocol/clientInfo":{"name":%q,"version":"1"}}}}`,
			i, []string{"initialize", "tools/call"}[i], statefulMCP, rebootArgs, name))
	}
	contains(t, d.Pipe(strings.Join(lines, "\n"), "mcp").Stdout, "unreachable")

	// Both names come to nothing, and so are the same.
	_, _ = d.attach("助手", always).CallTool(t.Context(), toolCall("omarchy_run", rebootArgs)) // the client may refuse its own answer
	lacks(t, d.attach("代理", nil).read("omarchy://permissions"), "reboot")
	if d.reboots() != 1 {
		t.Error(d.omarchy.Started())
	}
}

func TestMCPSubscribersAreToldOfNewCommandsAndTargets(t *testing.T) {
	t.Parallel()
	for _, revision := range []string{statelessMCP, statefulMCP} {
		t.Run(revision, func(t *testing.T) {
			d := newMCPDesktop(t, "stdio", revision)
			shells := filepath.Join(filepath.Dir(d.Dirs.Runtime), "quickshell/by-pid")
			testenv.Must(t, os.MkdirAll(shells, 0o700))
			d.bin.Write(".config/omarchy/plugins/clock/Clock.qml", "")
			var told sync.Map
			c := d.attach("agent", &sdk.ClientOptions{ResourceUpdatedHandler: func(_ context.Context, r *sdk.ResourceUpdatedNotificationRequest) {
				told.Store(r.Params.URI, true)
			}})
			wait := func(uri string) {
				product.Eventually(t, uri+" was updated", func() bool { _, was := told.LoadAndDelete(uri); return was })
			}
			const group, targets = "omarchy://commands/theme", "omarchy://shell/targets"
			c.read(targets)
			d.omarchy.Script("qs", "echo target unwatched")
			contains(t, c.read(targets), "unwatched")

			// A stateless client does not wait for its subscription, so a save shows that it stands.
			for _, uri := range []string{targets, group} {
				testenv.Must(t, c.Subscribe(t.Context(), &sdk.SubscribeParams{URI: uri}))
			}
			saves := 0
			product.Eventually(t, "it has subscribed", func() bool {
				saves++
				d.Configure(fmt.Sprintf("policy.deny = ['x%d']", saves))
				c.tools()
				_, was := told.Load(group)
				return was
			})
			for name, change := range map[string]func(){
				"enabled":   func() { d.bin.Write(".config/omarchy/shell.json", "{}") },
				"edited":    func() { d.bin.Write(".config/omarchy/plugins/clock/Clock.qml", "Item {}") },
				"restarted": func() { testenv.Must(t, os.Mkdir(filepath.Join(shells, "7"), 0o700)) },
			} {
				d.omarchy.Script("qs", "echo target "+name)
				change()
				wait(targets)
			}
			told.Clear()
			d.omarchy.Add(omarchy.Command{Binary: "omarchy-theme-shuffle"}, "")
			wait(group)
			contains(t, c.read(group), "omarchy theme shuffle")
		})
	}
}
