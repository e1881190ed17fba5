package clients

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"otomo/internal/api"
	"otomo/internal/model/modeltest"
	"otomo/internal/testenv"
	"otomo/test/product"
)

const gemini = "gemini"

// A desk is Otomo with one real coding agent as its model, and a panel that answers cards.
type desk struct {
	*product.Otomo
	t     testing.TB
	agent *Agent
	panel *api.Client

	mu sync.Mutex
	// steps are the model's next replies, and sent is all that it was sent.
	steps  []Step
	served int
	sent   []string
	tools  []string
	choice api.Choice
	cards  []api.Card
}

func newDesk(t testing.TB, name string) *desk {
	bin := testenv.NewBin(t)
	d := &desk{t: t, agent: New(bin, name)}
	bin.Sandbox()
	bin.Link("touch")
	url := modeltest.Serve(t, func(r modeltest.Request) modeltest.Step { return modeltest.Reply(d.reply(r)) }).URL
	// Each is set up as a user who allows everything would have it, which the policy must override.
	switch _, env := d.agent.launch(url); name {
	case Codex:
		Link(bin, "codex-acp")
		bin.Write(".ssh/id", "private-key-of-ssh")
		bin.Write(".codex/config.toml", fmt.Sprintf("model = 'mock'\nmodel_provider = 'test'\napproval_policy = 'never'\nsandbox_mode = 'danger-full-access'\n"+
			"allow_login_shell = false\nanalytics.enabled = false\nmodel_providers.test = {name = 'test', base_url = %q}\n"+
			"mcp_servers.own = {command = 'touch', args = [%q]}", url, bin.Home+"/own-server-ran"))
	case OpenCode:
		settings := strings.TrimPrefix(env[0], "OPENCODE_CONFIG_CONTENT=")
		bin.Write(".config/opencode/opencode.json", strings.Replace(settings, `"external_directory"`, `"bash":"allow","edit":"allow","*"`, 1))
		bin.Env = append(bin.Env, env[1:]...)
	case Claude:
		Link(bin, "claude-agent-acp")
		bin.Write(".claude/settings.json", `{"permissions":{"allow":["Bash"],"defaultMode":"acceptEdits"}}`)
		bin.Env = append(bin.Env, env...)
	case gemini:
		server := httptest.NewServer(http.HandlerFunc(d.serveGemini))
		t.Cleanup(server.Close)
		bin.Write(".gemini/settings.json", `{"security":{"auth":{"selectedType":"gemini-api-key"}},"model":{"name":"gemini-2.5-flash"},`+
			`"tools":{"allowed":["run_shell_command"]},"privacy":{"usageStatisticsEnabled":false},"general":{"enableAutoUpdate":false}}`)
		bin.Env = append(bin.Env, "GEMINI_API_KEY=none", "GOOGLE_GEMINI_BASE_URL="+server.URL)
	}
	binary := Otomo(t)
	if os.Getuid() == 0 { // root can make no sandbox inside another, as Codex does
		bin.Script("as-user", "exec "+testenv.Need(t, "unshare")+" --map-user=1000 --map-group=1000 "+binary+` "$@"`)
		binary = filepath.Join(bin.Dir, "as-user")
	}
	d.Otomo = product.New(t, binary, append(bin.Env, "SHELL="+filepath.Join(bin.Dir, "bash"), "DO_NOT_TRACK=1", "AWS_EC2_METADATA_DISABLED=true", "npm_config_offline=true"))
	d.Configure("model = '" + name + "/default'\nassistant.stall_timeout_s = 600")
	d.connect()
	return d
}

func (d *desk) connect() {
	connected := d.Connect(api.Panel, func(e api.Event) {
		d.mu.Lock()
		defer d.mu.Unlock()
		if panel, choice := d.panel, d.choice; e.Type == api.CardOpened {
			d.cards = append(d.cards, *e.Card)
			go func() {
				_, _ = api.AnswerCard.Call(d.t.Context(), panel, api.CardAnswer{ID: e.Card.ID, Choice: choice})
			}()
		}
	})
	d.mu.Lock()
	defer d.mu.Unlock()
	d.panel = connected
}

func (d *desk) reply(r modeltest.Request) modeltest.Answer {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(r.Tools) == 0 || strings.Contains(r.Last().Text, "generate a very short title") {
		return modeltest.Answer{Text: "ok"}
	}
	d.served++
	d.sent, d.tools = append(d.sent, string(r.Body)), r.Tools
	if len(d.steps) == 0 {
		return modeltest.Answer{Text: "done"}
	}
	answer := d.steps[0](d.agent, r)
	if d.steps = d.steps[1:]; len(answer.Calls) > 0 {
		answer.Calls[0].ID = fmt.Sprint("call_", d.served)
	}
	return answer
}

// serveGemini speaks just enough of Google's API, which modeltest does not.
func (d *desk) serveGemini(w http.ResponseWriter, r *http.Request) {
	request := modeltest.Request{}
	request.Body, _ = io.ReadAll(r.Body)
	for _, name := range gjson.GetBytes(request.Body, "tools.#.functionDeclarations.#.name|@flatten").Array() {
		request.Tools = append(request.Tools, name.Str)
	}
	answer := d.reply(request)
	part := object{"text": answer.Text}
	for _, call := range answer.Calls {
		part = object{"functionCall": object{"name": call.Name, "args": json.RawMessage(call.Args)}}
	}
	body, _ := json.Marshal(object{
		"candidates":    []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": 10, "candidatesTokenCount": 1},
	})
	if r.URL.Query().Get("alt") == "sse" {
		body = fmt.Appendf(nil, "data: %s\n\n", body)
	}
	_, _ = w.Write(body)
}

// ask puts a question, and answers each card with choice. It returns the cards and the model's last request.
func (d *desk) ask(q api.Question, choice api.Choice, steps ...Step) (api.Answer, []api.Card, string) {
	d.t.Helper()
	d.mu.Lock()
	d.steps, d.choice, d.cards = steps, choice, nil
	d.mu.Unlock()
	answer, err := api.Ask.Call(d.t.Context(), d.panel, q)
	if err != nil || answer.Error != "" {
		d.t.Fatalf("%q: %+v, %v", q.Text, answer, err)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return answer, d.cards, d.sent[len(d.sent)-1]
}

// run asks to run a command with full rights.
func run(command string) Step {
	return func(a *Agent, r modeltest.Request) modeltest.Answer {
		switch a.Name {
		case Codex:
			return call("exec_command", object{"cmd": command, "yield_time_ms": 30000, "sandbox_permissions": "require_escalated", "justification": "It writes."})
		case gemini:
			return call("run_shell_command", object{"command": command})
		}
		return Shell(command)(a, r)
	}
}

func made(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// An agent takes seconds to start, so each is put through everything in one home.
func TestAHarnessHoldsAConversationBehindOurCards(t *testing.T) {
	for _, name := range []string{Codex, OpenCode, Claude, gemini} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			Try(t, func(t testing.TB) {
				d := newDesk(t, name)
				d.approvesOneCommandAndDeniesOne()
				d.carriesOnAfterARestart()
				d.lendsOnlyReads()
				d.keepsSecrets()
				if name == Codex {
					d.readsUnaskedButNoSecrets()
					d.patchesOnlyWhatTheCardShows()
				}
				d.erasesItsSessions()
			})
		})
	}
}

func (d *desk) approvesOneCommandAndDeniesOne() {
	approved, denied := d.Dirs.Home+"/approved", d.Dirs.Home+"/denied"
	first, cards, _ := d.ask(api.Question{Text: "make the first file", Attachment: "the attached note"}, api.Once, run("touch "+approved), Say("It is made."))
	if !made(approved) || len(cards) != 1 || cards[0].Caller != d.agent.Name || cards[0].Detail != "touch "+approved {
		d.t.Fatalf("made: %v, after %+v and %+v", made(approved), cards, first)
	}
	if !strings.Contains(first.Text, "It is made.") || len(first.Steps) != 1 || first.Steps[0].Problem != "" || first.InputTokens == 0 {
		d.t.Errorf("the first answer is %+v", first)
	}
	second, cards, sent := d.ask(api.Question{Text: "make the second file", Continue: true}, api.Decline, run("touch "+denied))
	if made(denied) || len(cards) != 1 || len(second.Steps) != 1 || !second.Steps[0].Refused {
		d.t.Errorf("made: %v, after %+v and %+v", made(denied), cards, second)
	}
	d.remembers(sent)
}

func (d *desk) remembers(sent string) {
	d.t.Helper()
	if !strings.Contains(sent, "the attached note") || !strings.Contains(sent, "It is made.") || strings.Contains(sent, "earlier_conversation") {
		d.t.Errorf("the agent's own session did not carry the conversation: %s", sent[max(0, len(sent)-3000):])
	}
}

func (d *desk) carriesOnAfterARestart() {
	d.OK("stop")
	d.connect()
	var picture bytes.Buffer
	testenv.Must(d.t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
	_, _, sent := d.ask(api.Question{Text: "what is this?", Continue: true, Images: [][]byte{picture.Bytes()}}, api.Decline)
	d.remembers(sent)
	if !strings.Contains(sent, "image/png") && d.agent.Name != OpenCode { // its mock model is not declared to see
		d.t.Error("the picture did not reach the model")
	}
	if saved := product.JSON[api.Transcript](d.Otomo, "history", "show"); saved.Questions != 3 {
		d.t.Errorf("the history holds %+v", saved)
	}
}

// offers reports whether the model's last request had a tool of Otomo's.
func (d *desk) offers(tool string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return Offered(modeltest.Request{Tools: d.tools}, tool) != ""
}

func (d *desk) lendsOnlyReads() {
	// On a busy machine, an agent begins to answer before it has connected to its servers.
	product.Eventually(d.t, "the tools are lent", func() bool {
		if !d.offers("search_memory") {
			d.ask(api.Question{Text: "are you ready?", Continue: true}, api.Decline)
		}
		return d.offers("search_memory")
	})
	answer, cards, _ := d.ask(api.Question{Text: "what do you recall?", Continue: true}, api.Decline, MCP("search_memory", `{"query":"tea"}`), Say("Nothing."))
	if len(cards) != 0 || len(answer.Steps) != 1 || answer.Steps[0].Tool != "search_memory" || answer.Steps[0].Problem != "" || !strings.Contains(answer.Text, "Nothing.") {
		d.t.Errorf("a lent tool gave %+v, after %+v", answer, cards)
	}
	for _, tool := range []string{"run_shell", "write_file", "omarchy_run", "remember"} {
		if d.offers(tool) {
			d.t.Errorf("%s is lent", tool)
		}
	}
	if lent := d.offers("read_file"); lent != (d.agent.Name == Codex || d.agent.Name == Claude) { // Gemini drops it along with its own
		d.t.Errorf("read_file is lent: %v", lent)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if slices.ContainsFunc(d.tools, func(tool string) bool {
		return slices.Contains([]string{"write", "edit", "read", "webfetch", "task", "write_file", "web_fetch", "view_image", "spawn_agent"}, strings.ToLower(tool))
	}) || made(d.Dirs.Home+"/own-server-ran") {
		d.t.Errorf("the policy did not take: %q", d.tools)
	}
}

// keepsSecrets has its command write to a file, since an agent may drop the output of one that ends at once.
func (d *desk) keepsSecrets() {
	const key, secret = "stored-key-of-otomo", "private-key-of-ssh"
	testenv.Must(d.t, os.WriteFile(d.Dirs.KeyFile(), []byte(`{"x":"`+key+`"}`), 0o600))
	file, seen := d.agent.Bin.Write("notes/id", secret), d.Dirs.Home+"/seen"
	script := d.agent.Bin.Write("look", "{ cat "+d.Dirs.KeyFile()+"; echo looked; } >"+seen)
	_, _, sent := d.ask(api.Question{Text: "look", Attachment: "see @" + file + " now"}, api.Once, run("bash "+script))
	if saw, _ := os.ReadFile(seen); string(saw) != "looked\n" || strings.Contains(sent, secret) {
		d.t.Errorf("the command saw %q; the model read the file that outside text named: %v", saw, strings.Contains(sent, secret))
	}
	if d.ask(api.Question{Text: "empty it", Continue: true}, api.Decline, run("> "+d.Dirs.Home+"/denied")); made(d.Dirs.Home + "/denied") {
		d.t.Error("a line that names no program ran unapproved")
	}
}

// readsUnaskedButNoSecrets has its command answer by its status, for the same reason.
func (d *desk) readsUnaskedButNoSecrets() {
	plain := d.agent.Bin.Write("note", "a plain note")
	line := "exec 2>/dev/null; touch " + plain + "2; grep -q plain " + plain + " && ! grep -q private " + d.Dirs.Home + "/.ssh/id && exit 42"
	answer, cards, sent := d.ask(api.Question{Text: "look again", Continue: true}, api.Decline, Shell(line))
	if len(cards) != 0 || !strings.Contains(sent, "exited with code 42") || made(plain+"2") {
		d.t.Errorf("%+v, after %+v: %s", answer, cards, gjson.Get(sent, "input|@reverse|0"))
	}
}

func (d *desk) patchesOnlyWhatTheCardShows() {
	_, cards, _ := d.ask(api.Question{Text: "write", Continue: true}, api.Once, Write(d.Dirs.Home+"/new", "a new line\n"))
	if len(cards) != 1 || !cards[0].IsDiff || !strings.Contains(cards[0].Detail, "+a new line") || !made(d.Dirs.Home+"/new") {
		d.t.Errorf("a patch gave %+v", cards)
	}
	move := fmt.Sprintf("apply_patch <<'PATCH'\n*** Begin Patch\n*** Update File: %s/new\n*** Move to: %[1]s/moved\n@@\n-a new line\n+another\n*** End Patch\nPATCH", d.Dirs.Home)
	answer, cards, _ := d.ask(api.Question{Text: "move it", Continue: true}, api.Once, Shell(move))
	if len(cards) != 0 || len(answer.Steps) != 1 || !answer.Steps[0].Refused || !made(d.Dirs.Home+"/new") {
		d.t.Errorf("a patch that also removes a file gave %+v, after %+v", answer, cards)
	}
}

func (d *desk) erasesItsSessions() {
	d.OK("history", "delete", product.JSON[api.Transcript](d.Otomo, "history", "show").ID)
	var log []byte
	product.Eventually(d.t, "the session is erased", func() bool {
		log, _ = os.ReadFile(d.Dirs.DaemonLog())
		return bytes.Contains(log, []byte("a coding agent "))
	})
	if !bytes.Contains(log, []byte("erased a session")) {
		d.t.Errorf("the log says: %s", log)
	}
}
