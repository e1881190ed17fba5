package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"otomo/internal/api"
	"otomo/internal/desktop/hypr/hyprtest"
	"otomo/internal/desktop/omarchy/omarchytest"
	"otomo/internal/model/modeltest"
	"otomo/internal/testenv"
	"otomo/internal/voice/audio/audiotest"
	"otomo/test/product"
)

// usage is what a daemon holds.
type usage struct{ goroutines, descriptors, children, anonymousKiB int }

func (w *world) usage(t *testing.T) (u usage) {
	status := product.JSON[api.Status](w.Otomo, "status")
	process := fmt.Sprint("/proc/", status.PID)
	descriptors, _ := filepath.Glob(process + "/fd/*")
	threads, _ := filepath.Glob(process + "/task/*/children")
	for _, thread := range threads {
		children, _ := os.ReadFile(thread) // the thread may have ended
		u.children += len(strings.Fields(string(children)))
	}
	_, anonymous, _ := strings.Cut(read(t, process+"/status"), "RssAnon:")
	_, err := fmt.Sscan(anonymous, &u.anonymousKiB)
	testenv.Must(t, err)
	u.goroutines, u.descriptors = status.Goroutines, len(descriptors)
	return u
}

func TestASoakOfEveryFeatureLeaksNothing(t *testing.T) {
	if os.Getenv("SOAK") == "" {
		t.Skip("set SOAK=1; it takes minutes")
	}
	w := newWorld(t, func(bin *testenv.Bin) {
		bin.Bus()
		bin.Sandbox()
		bin.Link("git", "df", "espeak-ng", "cat")
		omarchytest.Install(bin)
		hyprtest.Start(bin)
		audiotest.Start(bin)
	})
	model := modeltest.Serve(t, func(r modeltest.Request) modeltest.Step {
		if r.Last().Role == "tool" {
			return modeltest.Say("All **well**.")
		}
		return modeltest.Calls(modeltest.ToolCall{Name: "run_shell", Args: `{"command":"df"}`}, modeltest.ToolCall{Name: "omarchy_theme", Args: `{"action":"list"}`})
	})
	feed := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(out, "<rss><channel><item><title>News %d</title></item></channel></rss>", time.Now().UnixNano())
	}))
	t.Cleanup(feed.Close)
	w.Dir = w.newRepository(t, "project")
	w.ServeMCP()
	w.UseModel(model.URL, "digest.automatic = false", "digest.use_model = 'never'", "voice.enabled = true", "voice.speech.engine = 'espeak'", "voice.cues = false")
	app := w.NewApp()
	w.OK("digest", "privacy", "slack", "digest")
	w.Pipe(feed.URL, "source", "add", "feeds")
	w.OK("source", "enable", "feeds")

	features := []func(round int){
		func(int) { w.OK("ask", "--file", "work.txt", "is the disk full?") },
		func(int) {
			panel := w.openPanel(t)
			defer panel.Close()
			panel.ask("and now?")
		},
		func(int) {
			session, err := sdk.NewClient(&sdk.Implementation{Name: "soak"}, nil).Connect(t.Context(), w.MCPOverStdio(), nil)
			testenv.Must(t, err)
			defer session.Close()
			mcpClient{session, t}.ok("omarchy_desktop_state", `{}`)
		},
		func(round int) {
			for i := range 20 {
				app.Send(product.Notification{App: "Slack", Summary: fmt.Sprint("[tarn] from Bot ", i), Body: fmt.Sprint("can you check step ", round, "?")})
			}
			w.OK("source", "sync", "feeds")
			w.Pipe("", "digest")
		},
		func(int) { w.hook("claude", "PreToolUse", "git checkout .") },
		func(int) { w.OK("voice", "say", "Hi.") },
	}
	soak := func(rounds int) usage {
		var all sync.WaitGroup
		for _, feature := range features {
			all.Go(func() {
				for round := range rounds {
					feature(round)
				}
			})
		}
		all.Wait()
		time.Sleep(10 * time.Second) // for what is kept warm to be let go
		return w.usage(t)
	}
	const rounds, slack, slackKiB = 100, 5, 4 << 10
	before, after := soak(rounds/2), soak(rounds)
	t.Logf("before: %+v\nafter:  %+v", before, after)
	if after.goroutines > before.goroutines+slack || after.descriptors > before.descriptors+slack || after.children > before.children ||
		after.anonymousKiB > before.anonymousKiB+slackKiB {
		t.Error("the daemon has grown")
	}
}
