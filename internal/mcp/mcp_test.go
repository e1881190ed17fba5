package mcp

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"otomo/internal/api"
	"otomo/internal/desktop/omarchy"
	"otomo/internal/desktop/omarchy/omarchytest"
	"otomo/internal/testenv"
	"otomo/internal/tools/commands"
	"otomo/internal/tools/toolstest"
)

func TestAClientsNameIsCleanBoundedAndNeverOneOfOurs(t *testing.T) {
	for given, want := range map[string]string{
		"Claude Code": "mcp:claude-code", "assistant": "mcp:assistant", "": "mcp:unnamed", "\u202e\n日本": "mcp:unnamed", "x\ryou: ok": "mcp:x-you-ok",
	} {
		if got := callerName(&sdk.Implementation{Name: given}); got != want {
			t.Errorf("%q is named %q", given, got)
		}
	}
	random, shape := rand.New(rand.NewPCG(1, 2)), regexp.MustCompile(`^mcp:[a-z0-9._-]{1,40}$`)
	for range 2000 {
		name := make([]byte, random.IntN(600))
		for i := range name {
			name[i] = byte(random.Uint32())
		}
		if got := callerName(&sdk.Implementation{Name: string(name)}); !shape.MatchString(got) {
			t.Fatalf("%q is named %q", name, got)
		}
	}
}

func TestALongLineIsRefusedAndItsNeighboursAreKept(t *testing.T) {
	const limit = 40
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		lines := make([]string, 1+random.IntN(8))
		for i := range lines {
			lines[i] = strings.Repeat("x", 1+random.IntN(2*limit))
		}
		ending := []string{"\n", "\r\n"}[random.IntN(2)]
		r := bufio.NewReaderSize(strings.NewReader(strings.Join(lines, ending)+ending[:len(ending)*random.IntN(2)]), 16)
		for _, want := range lines {
			got, err := readLine(r, limit)
			if len(want) > limit && !errors.Is(err, errTooLarge) || len(want) <= limit && string(got) != want {
				t.Fatalf("%d bytes read as %q, %v", len(want), got, err)
			}
		}
		if _, err := readLine(r, limit); !errors.Is(err, io.EOF) {
			t.Fatal(err)
		}
	}
}

func TestFirstUsesAgreeOnOneTokenAndADamagedOneIsRefused(t *testing.T) {
	dirs := testenv.NewBin(t).Dirs()
	var tokens [8]string
	var users sync.WaitGroup
	for i := range tokens {
		users.Go(func() { tokens[i], _ = Token(dirs) })
	}
	users.Wait()
	for _, token := range tokens {
		if len(token) != 64 || token != tokens[0] {
			t.Fatal(tokens)
		}
	}
	testenv.Must(t, os.WriteFile(tokenFile(dirs), []byte("\n"), 0o600))
	if token, err := Token(dirs); err == nil {
		t.Errorf("%q is a token", token)
	}
}

func TestOnlyANoThatNobodyCouldHaveGivenGoesOnToTheDesktop(t *testing.T) {
	for name, c := range map[string]struct {
		after         time.Duration
		action        string
		desktop, want api.Choice
	}{
		"a considered no is final":                 {2 * time.Second, "decline", api.Once, api.Decline},
		"a considered dismissal is final":          {2 * time.Second, "cancel", api.Once, api.Dismiss},
		"a yes needs no card":                      {0, "accept", api.Decline, api.Once},
		"an instant no is put to the user":         {0, "decline", api.Once, api.Once},
		"an instant no stands with no panel":       {0, "decline", "", api.Decline},
		"a form that fails is put to the user":     {2 * time.Second, "", api.Always, api.Always},
		"a form that fails with no panel is no no": {0, "", "", ""},
	} {
		synctest.Test(t, func(t *testing.T) {
			a := &asker{server: &Server{Deps: Deps{Desktop: &toolstest.User{Answer: c.desktop}}}}
			a.elicit = func(context.Context, *sdk.ElicitParams) (*sdk.ElicitResult, error) {
				if time.Sleep(c.after); c.action == "" {
					return nil, errors.ErrUnsupported
				}
				return &sdk.ElicitResult{Action: c.action}, nil
			}
			if got, _ := a.ask(t.Context(), api.Card{}); got != c.want {
				t.Errorf("%s: the answer is %q", name, got)
			}
		})
	}
}

func TestOnlyAClientThatStopsReadingIsDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, server := net.Pipe()
		conn := impatientConn{server}
		time.Sleep(time.Hour)
		go func() { _, _ = client.Read(make([]byte, 1)) }()
		_, err := conn.Write([]byte("a"))
		testenv.Must(t, err)
		if _, err := conn.Write([]byte("b")); !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Error(err)
		}
		if _, err := client.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
			t.Error(err)
		}
	})
}

func TestTheTokenIsASecretAlsoWhileNothingListens(t *testing.T) {
	bench := toolstest.New(t)
	bench.Configure("mcp.http = false")
	s := New(Deps{Dirs: bench.Own, Box: bench.Box, Changed: func() {}})
	for range 2 {
		token, err := Token(bench.Own)
		testenv.Must(t, err)
		if !slices.Contains(s.Secrets(), token) {
			t.Error("replies would keep the token")
		}
		testenv.Must(t, s.Rotate())
	}
}

// BenchmarkCall is for profiles of the daemon's side. test/bench has the budget.
func BenchmarkCall(b *testing.B) {
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"omarchy_shell_targets","arguments":{"target":"nightlight"},"_meta":{` +
		`"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{"elicitation":{}},` +
		`"io.modelcontextprotocol/clientInfo":{"name":"bench","version":"1"}}}}`
	bench := toolstest.New(b)
	omarchytest.Install(bench.Bin)
	bench.Configure("mcp.http = false")
	commands.Register(bench.Box, omarchy.New(bench.Runner()), nil)
	s := New(Deps{Dirs: bench.Own, Box: bench.Box, Changed: func() {}, Worked: func() {}, Begin: context.WithCancel})
	client, server := net.Pipe()
	defer client.Close()
	go s.serveBridge(server)
	lines := bufio.NewReader(client)
	exchange := func(line string) {
		fmt.Fprintln(client, line)
		if answer, err := lines.ReadString('\n'); err != nil || strings.Contains(answer, "rror\":") {
			b.Fatal(answer, err)
		}
	}
	exchange("{}")
	for b.Loop() {
		exchange(call)
	}
}

func TestASetUpNamesTheFileThatItsClientReads(t *testing.T) {
	bin := testenv.NewBin(t)
	bin.Env = append(bin.Env, "CODEX_HOME="+bin.Home+"/work/", "CLAUDE_CONFIG_DIR=/srv/claude", "GEMINI_CLI_HOME=relative")
	host := Host{Dirs: bin.Dirs(), Program: "otomo", Getenv: bin.Runner().Getenv}
	for client, want := range map[string]string{
		"codex": "~/work/config.toml", "claude": "/srv/claude/.claude.json", "gemini": "~/.gemini/settings.json", "omp": "~/.omp/agent/mcp.json",
	} {
		if setup, err := host.Setup(api.MCPSetup{Client: client}); err != nil || setup.File != want {
			t.Errorf("%s: %q, %v", client, setup.File, err)
		}
	}
}
