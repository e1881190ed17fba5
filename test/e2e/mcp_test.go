package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"otomo/internal/api"
	"otomo/internal/desktop/hypr/hyprtest"
	"otomo/internal/gate/activity"
	"otomo/internal/testenv"
	"otomo/test/product"
)

const (
	statelessMCP = "2026-07-28"
	statefulMCP  = "2025-11-25"
	rebootArgs   = `{"route":"omarchy system reboot"}`
)

// An mcpDesktop serves MCP, and attaches clients in one way.
type mcpDesktop struct {
	*desktop
	t                   *testing.T
	port                int
	transport, revision string
}

func newMCPDesktop(t *testing.T, transport, revision string, setUp ...func(*testenv.Bin)) *mcpDesktop {
	d := &mcpDesktop{desktop: newDesktop(t, setUp...), t: t, transport: transport, revision: revision}
	d.port = d.ServeMCP()
	return d
}

func everyMCPWay(t *testing.T, test func(*testing.T, *mcpDesktop)) {
	t.Parallel()
	for _, transport := range []string{"stdio", "http"} {
		for _, revision := range []string{statelessMCP, statefulMCP} {
			t.Run(transport+" "+revision, func(t *testing.T) { test(t, newMCPDesktop(t, transport, revision)) })
		}
	}
}

type mcpClient struct {
	*sdk.ClientSession
	t *testing.T
}

func (d *mcpDesktop) attach(name string, options *sdk.ClientOptions) mcpClient {
	d.t.Helper()
	transport := d.MCPOverStdio()
	if d.transport == "http" {
		transport = d.MCPOverHTTP(d.port)
	}
	session, err := sdk.NewClient(&sdk.Implementation{Name: name, Version: "1"}, options).
		Connect(d.t.Context(), transport, &sdk.ClientSessionOptions{ProtocolVersion: d.revision})
	testenv.Must(d.t, err)
	d.t.Cleanup(func() { session.Close() })
	if got := session.InitializeResult().ProtocolVersion; got != d.revision {
		d.t.Fatalf("the revision is %s", got)
	}
	return mcpClient{session, d.t}
}

func (d *mcpDesktop) log() []activity.Entry {
	return product.JSON[[]activity.Entry](d.Otomo, "activity", "--limit", "1000000")
}

func toolCall(tool, args string) *sdk.CallToolParams {
	return &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(args)}
}

func (c mcpClient) expect(isError bool, params *sdk.CallToolParams, want ...string) {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), params)
	testenv.Must(c.t, err)
	reply := result.Content[len(result.Content)-1].(*sdk.TextContent).Text
	if result.IsError != isError {
		c.t.Fatalf("%s: isError is %v: %s", params.Name, result.IsError, reply)
	}
	contains(c.t, reply, want...)
}

func (c mcpClient) ok(tool, args string, want ...string) {
	c.t.Helper()
	c.expect(false, toolCall(tool, args), want...)
}

func (c mcpClient) fails(tool, args string, want ...string) {
	c.t.Helper()
	c.expect(true, toolCall(tool, args), want...)
}

func (c mcpClient) tools() []*sdk.Tool {
	c.t.Helper()
	list, err := c.ListTools(c.t.Context(), nil)
	testenv.Must(c.t, err)
	return list.Tools
}

func (c mcpClient) offers(name string) bool {
	return slices.ContainsFunc(c.tools(), func(t *sdk.Tool) bool { return t.Name == name })
}

func (c mcpClient) read(uri string) string {
	c.t.Helper()
	result, err := c.ReadResource(c.t.Context(), &sdk.ReadResourceParams{URI: uri})
	testenv.Must(c.t, err)
	return result.Contents[0].Text
}

func TestAnMCPClientChangesTheThemeAndUndoesOnlyItsOwn(t *testing.T) {
	everyMCPWay(t, func(t *testing.T, d *mcpDesktop) {
		c := d.attach("Claude Code", nil)
		c.fails("omarchy_theme", `{"action":"set","name":"Tokoy Night"}`, `"unresolved":"theme"`, `"reason":"not_found"`, `"did_you_mean":["Tokyo Night"]`)
		c.fails("omarchy_theme", `{"actoin":"set"}`, `"did_you_mean":["action"]`)
		c.ok("omarchy_run", `{"route":"omarchy theme current","args":null,"timeout_ms":null,"detach":null}`, `"exit_code":0`)
		c.ok("omarchy_theme", `{"action":"set","name":"Nord"}`, `"exit_code":0`)
		d.attach("you", nil).fails("undo", `{}`)
		if d.omarchy.Theme() != "nord" {
			t.Fatal("the theme is", d.omarchy.Theme())
		}
		status := product.JSON[api.MCPStatus](d.Otomo, "mcp", "status")
		if len(status.Clients) != 2 || status.Clients[0].Name != "mcp:claude-code" || status.Clients[1].Name != "mcp:you" || status.Clients[0].Transport != d.transport {
			t.Errorf("%+v", status.Clients)
		}
		if c.ok("undo", `{}`); d.omarchy.Theme() != "tokyo-night" {
			t.Error("undo left", d.omarchy.Theme())
		}
		c.fails("omarchy_run", rebootArgs, `"consent":"unreachable"`, `"tier":"guarded"`)
		c.fails("omarchy_run", `{"route":"omarchy pkg add","args":["vim"]}`, `"tier":"blocked"`)
		for _, private := range []string{"run_shell", "read_file", "write_file"} {
			if _, err := c.CallTool(t.Context(), toolCall(private, `{}`)); err == nil || c.offers(private) {
				t.Error(private, "is within reach")
			}
		}
		if log := d.log(); len(log) != 11 || log[0].Caller != "mcp:claude-code" || d.omarchy.Ran("omarchy-system-reboot") {
			t.Errorf("%+v", log)
		}
	})
}

func TestSavingTheConfigSwitchesToolsOnAttachedMCPClients(t *testing.T) {
	everyMCPWay(t, func(t *testing.T, d *mcpDesktop) {
		var changes atomic.Int32
		c := d.attach("agent", &sdk.ClientOptions{ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { changes.Add(1) }})
		c.ok("omarchy_desktop_state", `{}`)
		d.Configure("tools.disabled = ['desktop_state']\npolicy.deny = ['omarchy theme set', 'omarchy_search_commands']")
		c.fails("omarchy_theme", `{"action":"set","name":"Nord"}`, `"rule":"omarchy theme set"`)
		c.fails("omarchy_desktop_state", `{}`, "switched off")
		product.Eventually(t, "the client was told", func() bool { return changes.Load() > 0 })
		if _, err := c.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: "omarchy://desktop/state"}); err == nil || c.offers("omarchy_desktop_state") {
			t.Error("the desktop's state is still offered")
		}
		contains(t, c.read("omarchy://commands/theme"), `"rule":"omarchy_search_commands"`)

		d.Configure("mcp.read_only = true\npolicy.dangerous_auto_approve = true\npolicy.allow = ['omarchy system reboot']")
		if tools := c.tools(); !c.offers("omarchy_desktop_state") || slices.ContainsFunc(tools, func(t *sdk.Tool) bool { return !t.Annotations.ReadOnlyHint }) {
			t.Error("read-only mode lists the wrong tools")
		}
		c.ok("omarchy_theme", `{}`, "tokyo-night")
		for tool, args := range map[string]string{
			"omarchy_theme": `{"action":"set","name":"Nord"}`, "omarchy_run": rebootArgs, "remember": `{"text":"I like tea"}`,
			"window": `{"action":"move","window":"browser","workspace":"3"}`, "omarchy_clipboard_write": `{"text":"x"}`,
		} {
			c.fails(tool, args, "read-only")
		}
		if d.omarchy.Theme() != "tokyo-night" || d.omarchy.Ran("omarchy-system-reboot") {
			t.Error("something changed:", d.omarchy.Started())
		}
	})
}

func TestMCPResourcesAreReadCompletedAndFollowed(t *testing.T) {
	everyMCPWay(t, func(t *testing.T, d *mcpDesktop) {
		var updated sync.Map
		c := d.attach("agent", &sdk.ClientOptions{ResourceUpdatedHandler: func(_ context.Context, r *sdk.ResourceUpdatedNotificationRequest) {
			updated.Store(r.Params.URI, true)
		}})
		key := "ghp_" + strings.Repeat("a1B2", 9)
		d.hypr.Edit(func(s *hyprtest.State) { s.Open("notes", "my key "+key) })
		for uri, want := range map[string][]string{
			"commands":                          {`"count":`, `"route":"omarchy system reboot"`, `"asks":true`},
			"commands/theme":                    {`"group":"theme"`, "omarchy theme set"},
			"commands/them":                     {`"error":`, `"groups":[`},
			"command/theme%20set":               {`"route":"omarchy theme set"`, `"tier":"safe"`},
			"command/omarchy%20system%20reboot": {`"tier":"guarded"`},
			"command/theme%20sett":              {`"did_you_mean":["omarchy theme set"`},
			"shell/targets":                     {`"targets":[`, `"signature"`},
			"shell/target/media":                {`"target":"media"`},
			"shell/target/medai":                {`"error":`, `"targets":[`},
			"desktop/state":                     {`"untrusted":`, `"focused_window"`, "my key"},
			"system/status":                     {`"cpu_and_memory"`},
			"permissions":                       {`"client":"mcp:agent"`, `"deny":[]`},
		} {
			content := c.read("omarchy://" + uri)
			contains(t, content, want...)
			lacks(t, content, key)
		}
		for template, typed := range map[string][2]string{
			"command/{route}": {"omarchy theme s", "theme set"}, "commands/{group}": {"TH", "theme"}, "shell/target/{name}": {"edi", "media"},
		} {
			result, err := c.Complete(t.Context(), &sdk.CompleteParams{
				Ref: &sdk.CompleteReference{Type: "ref/resource", URI: "omarchy://" + template}, Argument: sdk.CompleteParamsArgument{Name: "x", Value: typed[0]},
			})
			testenv.Must(t, err)
			if !slices.Equal(result.Completion.Values, typed[1:]) {
				t.Errorf("%s completes to %q", typed[0], result.Completion.Values)
			}
		}
		// A stateless client does not wait for its subscription, so the change is repeated.
		n := 0
		for uri, change := range map[string]func(){
			"omarchy://desktop/state":  func() { c.ok("workspace", fmt.Sprintf(`{"workspace":"%d"}`, 2+n%2)) },
			"omarchy://system/status":  func() { c.ok("omarchy_background", `{"action":"next"}`) },
			"omarchy://commands/theme": func() { d.Configure(fmt.Sprintf("policy.deny = ['x%d']", n)); c.tools() },
		} {
			testenv.Must(t, c.Subscribe(t.Context(), &sdk.SubscribeParams{URI: uri}))
			product.Eventually(t, uri+" was updated", func() bool {
				n++
				change()
				_, told := updated.Load(uri)
				return told
			})
		}
	})
}

func TestABridgeUsesItsFolderAndOutlastsTheDaemon(t *testing.T) {
	t.Parallel()
	for _, revision := range []string{statelessMCP, statefulMCP} {
		t.Run(revision, func(t *testing.T) {
			d := newMCPDesktop(t, "stdio", revision)
			d.Configure("policy.dangerous_auto_approve = true")
			var changes atomic.Int32
			d.Dir = strings.TrimSuffix(d.bin.Write("shop/.git/HEAD", ""), "/.git/HEAD")
			c := d.attach("agent", &sdk.ClientOptions{ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { changes.Add(1) }})
			c.ok("remember", `{"text":"The shop deploys on Fridays"}`, `"project"`)
			d.Dir = d.Dirs.Home
			d.attach("agent", nil).ok("search_memory", `{"query":"deploys"}`, `"facts":[]`)

			d.OK("stop")
			product.Eventually(t, "the bridge came back", func() bool { _, err := c.ListTools(t.Context(), nil); return err == nil })
			c.ok("search_memory", `{"query":"deploys"}`, "Fridays")
			product.Eventually(t, "the client was told to list again", func() bool { return changes.Load() > 0 })
			d.Configure("tools.disabled = ['forget']")
			product.Eventually(t, "it follows the new daemon", func() bool { return changes.Load() > 1 })
			if log := d.log(); log[len(log)-1].Caller != "mcp:agent" {
				t.Errorf("%+v", log)
			}

			d.OK("mcp", "stop")
			c.fails("omarchy_theme", `{}`, "")
			c.fails("omarchy_theme", `{}`, "otomo mcp start")
			d.OK("mcp", "start")
			c.ok("omarchy_theme", `{}`)
		})
	}
}

func TestABridgeWithNoEnvironmentFindsTheDaemonAndAnswersBadLines(t *testing.T) {
	d := newMCPDesktop(t, "stdio", statefulMCP)
	d.OK("mcp", "status")
	stripped := *d.Otomo
	stripped.Env = slices.DeleteFunc(slices.Clone(d.Env), func(pair string) bool {
		return strings.HasPrefix(pair, "XDG_") || strings.HasPrefix(pair, "PATH=") || strings.HasPrefix(pair, "OMARCHY_")
	})
	// A login's own runtime folder may hold the user's real daemon.
	stripped.Env = append(stripped.Env, "XDG_RUNTIME_DIR="+d.bin.Dir)
	r := stripped.Pipe("\ufeff"+`{"jsonrpc":"2.0","id":"a","method":"initialize","params":{"protocolVersion":"2024-11-05","capabilities":{}}}`+"\r\n\r\n"+
		"not json\n[]\n"+strings.Repeat("x", 5<<20)+"\n"+`{"jsonrpc":"2.0","id":5,"method":"nonsense"}`+"\n"+`{"jsonrpc":"2.0","id":6,"method":"tools/call"}`+"\n"+
		`{"jsonrpc":"2.0","id":8,"method":"resources/read"}`+"\n"+`{"jsonrpc":"2.0","id":9,"method":"completion/complete","params":null}`+"\n"+
		`{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"omarchy_theme","arguments":{"action":"set","name":"nord"}}}`, "mcp")
	contains(t, r.Stdout, `"protocolVersion":"2024-11-05"`, "-32700", "not one JSON-RPC", "larger than 4 MiB", `"id":5,"error"`, `"id":6,"error"`, `"id":7,"result"`, `"id":8,"error"`, `"id":9,"error"`)
	if r.Status != 0 || r.Stderr != "" || strings.Count(r.Stdout, "\n") != 9 || d.omarchy.Theme() != "nord" || d.log()[0].Caller != "mcp:unnamed" {
		t.Errorf("%+v", r)
	}
}

func TestManyMCPClientsLoseNoCallAndNoLogLine(t *testing.T) {
	const clients, calls = 32, 10_016
	d := newMCPDesktop(t, "", "")
	d.Configure("log.activity_max_bytes = 16777216")
	var callers sync.WaitGroup
	for i := range clients {
		d.transport, d.revision = []string{"stdio", "http"}[i%2], []string{statelessMCP, statefulMCP}[i/2%2]
		c := d.attach(fmt.Sprint("agent", i), nil)
		callers.Go(func() {
			for n := range calls / clients {
				query := fmt.Sprintf("q%dx%d", i, n)
				result, err := c.CallTool(t.Context(), toolCall("omarchy_search_commands", `{"limit":1,"query":"`+query+`"}`))
				if err != nil || result.IsError || !strings.Contains(result.Content[0].(*sdk.TextContent).Text, `"`+query+`"`) {
					t.Errorf("%s: %+v, %v", query, result, err)
					return
				}
			}
		})
	}
	callers.Wait()
	d.OK("stop")
	logged := map[string]bool{}
	for _, e := range d.log() {
		if strings.HasPrefix(e.Args[0], strings.Replace(e.Caller, "mcp:agent", "q", 1)+"x") {
			logged[e.Args[0]] = true
		}
	}
	if len(logged) != calls {
		t.Errorf("%d of %d calls are logged under their client", len(logged), calls)
	}
}
