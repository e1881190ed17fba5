package servers

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"otomo/internal/api"
	"otomo/internal/testenv"
	"otomo/internal/tools/toolstest"
)

// asServer makes the test binary a server on stdio. Its value describes the echo tool.
const asServer = "TEST_BINARY_IS_SERVER"

func TestMain(m *testing.M) {
	switch description := os.Getenv(asServer); description {
	case "":
		os.Exit(m.Run())
	case "broken":
		fmt.Fprintln(os.Stderr, "the token", os.Getenv("NOTES_TOKEN"), "has expired")
		os.Exit(1)
	default:
		_ = newSDKServer(description).Run(context.Background(), &sdk.StdioTransport{})
	}
}

func newSDKServer(description string) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "notes"}, nil)
	add := func(name, description, schema string, do func(context.Context, json.RawMessage) *sdk.CallToolResult) {
		tool := &sdk.Tool{Name: name, Description: description, InputSchema: json.RawMessage(schema), Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true}}
		server.AddTool(tool, func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return do(ctx, req.Params.Arguments), nil
		})
	}
	say := func(s string) *sdk.CallToolResult {
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: s}}}
	}
	const open = `{"type":"object"}`
	add("echo", description, `{"type":"object","properties":{"deep":{"anyOf":[{"type":"object"},{"type":"null"}]}}}`,
		func(_ context.Context, args json.RawMessage) *sdk.CallToolResult { return say(string(args)) })
	add("process.id", "", open, func(context.Context, json.RawMessage) *sdk.CallToolResult { return say(fmt.Sprint(os.Getpid())) })
	add("process_id", strings.Repeat("long ", 1000), open, func(context.Context, json.RawMessage) *sdk.CallToolResult {
		return say(strings.Repeat("é ", 1<<19))
	})
	add("crash", "", open, func(context.Context, json.RawMessage) *sdk.CallToolResult { panic("out of ink") })
	add("hang", "", open, func(ctx context.Context, _ json.RawMessage) *sdk.CallToolResult {
		<-ctx.Done()
		return say("late")
	})
	add("refuse", "", open, func(context.Context, json.RawMessage) *sdk.CallToolResult {
		result := say("no such note")
		result.IsError = true
		return result
	})
	add("draw", "", open, func(context.Context, json.RawMessage) *sdk.CallToolResult {
		var picture bytes.Buffer
		_ = png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8)))
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.ImageContent{MIMEType: "image/png", Data: picture.Bytes()}}}
	})
	add("huge", "", `{"type":"object","description":"`+strings.Repeat("x", maxSchema)+`"}`, nil)
	return server
}

type bench struct {
	*toolstest.Bench
	set *Set
}

func newBench(t *testing.T) bench {
	t.Parallel()
	b := toolstest.New(t)
	set := Register(b.Box, func() []string { return slices.Clone(b.Env) })
	t.Cleanup(set.Close)
	b.User.Answer = api.Once
	return bench{b, set}
}

// stdio configures the test binary, which is on no PATH, as the server "notes".
func (b bench) stdio(description string, more ...string) {
	self, err := os.Executable()
	testenv.Must(b.T(), err)
	b.Configure(fmt.Sprintf("[mcp_servers.notes]\ncommand = %q\nenv = {%s = %q, NOTES_TOKEN = 'plain-words-here', GORACE = 'atexit_sleep_ms=0'}\n%s",
		self, asServer, description, strings.Join(more, "\n")))
}

func (b bench) pid() int {
	pid, err := strconv.Atoi(b.OK("mcp_notes__process_id", `{}`).Fields["text"].(string))
	testenv.Must(b.T(), err)
	return pid
}

func runs(pid int) bool { return syscall.Kill(pid, 0) == nil }

func TestACallAsksUntilItIsGranted(t *testing.T) {
	b := newBench(t)
	b.stdio("Echoes")
	const args = `{"deep":{"n":9007199254740993},"to":"hidden","to":"<shown>"}`
	asks := func(tool string) []api.Card {
		b.NextTurn()
		b.Call(tool, args)
		return b.User.Cards()
	}
	reply := b.OK("mcp_notes__echo", args)
	testenv.Contains(t, reply.JSON, "untrusted", "9007199254740993", "shown")
	card := b.User.Cards()[0]
	if testenv.Contains(t, card.Detail, `"to": "<shown>"`); strings.Contains(string(reply.JSON), "hidden") {
		t.Errorf("it sent what the card did not show: %s", reply.JSON)
	}
	b.User.Answer = api.Always
	if first, second, other := asks("mcp_notes__echo"), asks("mcp_notes__echo"), asks("mcp_notes__refuse"); len(first) != 1 || len(second) != 0 || len(other) != 1 {
		t.Errorf("cards: %v, %v, %v", first, second, other)
	}
	b.stdio("Echoes, and now does more")
	if len(asks("mcp_notes__echo")) != 1 {
		t.Error("the grant outlived the tool's description")
	}
	b.stdio("Echoes", "[policy]\ndeny = ['mcp_notes']")
	testenv.Contains(t, b.Call("mcp_notes__echo", `{}`).Problem, "policy denies")
	b.Caller.Outside = true
	testenv.Contains(t, b.Call("mcp_notes__echo", `{}`).Problem, "no tool named")
}

func TestWhatAServerSaysIsBounded(t *testing.T) {
	b := newBench(t)
	b.stdio("Echoes")
	offer, err := b.set.Check(t.Context(), "notes")
	testenv.Must(t, err)
	if !slices.Equal(offer.LeftOut, []string{"huge"}) || len(offer.Tools) != 7 {
		t.Fatalf("%+v", offer)
	}
	testenv.Contains(t, offer.Tools[2].Schema().JSON(), "anyOf")
	twin := offer.Tools[5]
	reply := b.OK(twin.Name, `{}`)
	if testenv.Contains(t, reply.JSON, "ask for less"); len(reply.JSON) > maxResult+200 || len(twin.Description) > maxDescription+100 {
		t.Errorf("%d bytes, described in %d", len(reply.JSON), len(twin.Description))
	}
	testenv.Contains(t, b.Call("mcp_notes__refuse", `{}`).Problem, "no such note")
	testenv.Contains(t, b.OK("mcp_notes__draw", `{}`).PNG, "PNG")
	testenv.Contains(t, b.Call("mcp_notes__ecko", `{}`).JSON, `"did_you_mean":["mcp_notes__echo"`)
	testenv.Contains(t, b.Call("mcp_notes__echo", `[1]`).Problem, "one JSON object")

	b.stdio("Echoes", "tools = ['echo']")
	testenv.Contains(t, b.Call("mcp_notes__draw", `{}`).Problem, "no tool named")
}

func TestAServerRunsOnlyWhileItIsWanted(t *testing.T) {
	b := newBench(t)
	b.stdio("Echoes")
	if len(b.set.Labels()) != 1 || b.set.Known("mcp_notes") != nil {
		t.Fatal("listing it started it")
	}
	first := b.pid()
	if b.pid() != first {
		t.Error("it was started twice")
	}
	srv, err := b.set.server("notes")
	testenv.Must(t, err)
	if srv.rest(); runs(first) || b.set.Known("mcp_notes") == nil {
		t.Error("resting left it running, or forgot its tools")
	}
	second := b.pid()
	testenv.Contains(t, b.Call("mcp_notes__crash", `{}`).Problem, "failed")
	third := b.pid()
	b.stdio("Echoes", "disabled = true")
	b.set.Saved()
	if b.set.closing.Wait(); second == third || runs(third) || len(b.set.Labels()) != 0 {
		t.Errorf("it ran as %d and %d", second, third)
	}
}

func TestAFailureToStartNamesItsCause(t *testing.T) {
	b := newBench(t)
	b.stdio("broken")
	testenv.Contains(t, b.Call("mcp_notes__echo", `{}`).Problem, "notes did not start", "[redacted] has expired")
	b.Configure("mcp_servers.notes.command = 'nothing'")
	_, err := b.set.Last("notes")
	testenv.Contains(t, err, "nothing is not installed")
	testenv.Contains(t, b.Call("mcp_notes__echo", `{}`).Problem, "nothing is not installed")
	b.Link("sleep")
	b.Configure("mcp_servers.notes = {command = 'sleep', args = ['600'], timeout_s = 1}")
	testenv.Contains(t, b.Call("mcp_notes__echo", `{}`).Problem, "did not answer within 1s")
}

func TestCancellingEndsACall(t *testing.T) {
	b := newBench(t)
	b.stdio("Echoes")
	pid := b.pid()
	ctx, cancel := context.WithCancel(t.Context())
	srv, err := b.set.server("notes")
	testenv.Must(t, err)
	go cancel()
	if _, err := (caller{server: srv, tool: "hang"}).call(ctx, nil); err == nil || b.pid() != pid {
		t.Errorf("got %v, or it was restarted", err)
	}
}

func TestAServerOverHTTPGetsItsHeadersAndMayRestart(t *testing.T) {
	b := newBench(t)
	server := newSDKServer("Echoes")
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer right" {
			http.Error(w, "no", http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	defer site.Close()
	defer b.set.Close()
	b.Configure("mcp_servers.notes.url = '" + site.URL + "'")
	testenv.Contains(t, b.Call("mcp_notes__echo", `{}`).Problem, "Unauthorized")
	b.Configure("mcp_servers.notes = {url = '" + site.URL + "', headers.authorization = 'Bearer right'}")
	testenv.Contains(t, b.OK("mcp_notes__echo", `{"a":"over http"}`).JSON, "over http")
	for session := range server.Sessions() {
		testenv.Must(t, session.Close())
	}
	b.Call("mcp_notes__echo", `{}`) // which may arrive while the server is still dropping the session
	b.OK("mcp_notes__echo", `{}`)
}
