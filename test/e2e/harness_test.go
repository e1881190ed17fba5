package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"otomo/internal/api"
	"otomo/internal/model/modeltest"
	"otomo/internal/sys/proc"
	"otomo/internal/testenv"
	"otomo/test/product"
)

// asAgent makes the test binary a scripted coding agent. The real ones are in test/clients.
const asAgent = "TEST_BINARY_IS_AN_AGENT"

// TestScriptedAgent is the agent's main. The question is its script.
func TestScriptedAgent(t *testing.T) {
	if os.Getenv(asAgent) == "" {
		t.Skip("other tests start it")
	}
	heard, err := os.OpenFile(os.Getenv(asAgent), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	testenv.Must(t, err)
	fmt.Fprintln(heard, "started with", os.Environ())
	fmt.Println("a banner that is no message")
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 1<<24)
	next := func() gjson.Result {
		if !lines.Scan() {
			os.Exit(0)
		}
		fmt.Fprintln(heard, lines.Text())
		return gjson.Parse(lines.Text())
	}
	for {
		m := next()
		result := `"result":{}`
		switch m.Get("method").Str {
		case "initialize":
			result = `"result":{"protocolVersion":1,"agentCapabilities":{"loadSession":true,"mcpCapabilities":{"http":true}}}`
		case "session/new", "session/load":
			id := fmt.Sprint("s", strings.Count(read(t, heard.Name()), "session/new"))
			result = `"result":{"sessionId":"` + id + `","configOptions":[{"id":"m","category":"model","currentValue":"big","options":[{"group":"g","options":[{"value":"big"},{"value":"small"},{"value":"gone"}]}]}]}`
			if exists(os.Getenv(asAgent) + ".signed-out") {
				result = `"error":{"code":-32000,"message":"Authentication required"}`
			}
		case "session/set_config_option":
			result = `"result":{"configOptions":[{"id":"m","category":"model","currentValue":"small"}]}`
		case "session/prompt":
			result = `"result":{"usage":{"inputTokens":1200,"cachedReadTokens":300,"outputTokens":7},"stopReason":"` + act(m.Get("params.sessionId").Str, m.Get("params.prompt.0.text").Str, next) + `"}`
		}
		if m.Get("id").Exists() {
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", m.Get("id").Raw, result)
		}
	}
}

func act(session, prompt string, next func() gjson.Result) (stopReason string) {
	say := func(text string) {
		fmt.Printf(`{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":%q,"update":{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":%q}}}}`+"\n", session, text)
	}
	script, _, _ := strings.Cut(prompt[strings.LastIndex(prompt, "The user says:\n")+len("The user says:\n"):], "\n")
	switch verb, rest, _ := strings.Cut(script, " "); verb {
	case "count":
		for i := range 2000 {
			say(fmt.Sprint(i, " "))
		}
	case "crash":
		say("so far")
		fmt.Fprintln(os.Stderr, "out of memory")
		os.Exit(3)
	case "hang":
		say("thinking")
		next()
		return "cancelled"
	case "request":
		fmt.Printf(`{"jsonrpc":"2.0","id":0,"method":"session/request_permission","params":{"sessionId":%q,%s}}`+"\n", session, rest)
		outcome := next().Get("result.outcome")
		say("heard " + outcome.Get("outcome").Str + ":" + outcome.Get("optionId").Str)
	default:
		say("noted")
	}
	return "end_turn"
}

func withAgent(bin *testenv.Bin) {
	self, err := os.Executable()
	testenv.Must(bin.T(), err)
	bin.Script("claude-agent-acp", "unset "+asOtomo+"; "+asAgent+`="$HOME/heard" exec `+proc.Quote(self)+" -test.run '^TestScriptedAgent$'")
}

func newAgentWorld(t *testing.T, setUp ...func(*testenv.Bin)) *world {
	w := newWorld(t, append(setUp, withAgent)...)
	w.useAgent()
	return w
}

func (w *world) useAgent(more ...string) {
	w.Configure("model = 'claude/default'\nproviders.local.base_url = '" + w.model.URL + "'\n" + strings.Join(more, "\n"))
}

func (w *world) heard(t *testing.T) string { return read(t, filepath.Join(w.Dirs.Home, "heard")) }

func (w *world) answer(args ...string) api.Answer {
	var answer api.Answer
	_ = json.Unmarshal([]byte(w.Pipe("", append([]string{"--json", "ask"}, args...)...).Stdout), &answer) // a failure leaves it empty
	return answer
}

func TestAHarnessStaysWarmAndKeepsItsSessionUntilAnotherModelSpeaks(t *testing.T) {
	w := newAgentWorld(t, func(bin *testenv.Bin) { bin.Env = append(bin.Env, "OPENAI_API_KEY=the-key-of-the-user") })
	var want strings.Builder
	for i := range 2000 {
		fmt.Fprint(&want, i, " ")
	}
	if got := w.answer("count"); got.Text != want.String() {
		t.Errorf("the pieces came as %+v", got)
	}
	w.answer("--continue", "/logout")
	counts := func() string {
		heard := w.heard(t)
		return fmt.Sprint(strings.Count(heard, "started with"), strings.Count(heard, "session/new"), strings.Count(heard, "session/load"), strings.Count(heard, "earlier_conversation untrusted"))
	}
	if got := counts(); got != "1 1 0 0" {
		t.Errorf("starts, sessions, loads and retellings: %s", got)
	}
	contains(t, w.OK("history"), "3.0k tokens in, 14 out")
	lacks(t, w.heard(t), "the-key-of-the-user", `"text":"/logout`)

	w.OK("stop")
	if w.answer("--continue", "again"); counts() != "2 1 1 0" {
		t.Errorf("after a restart: %s", counts())
	}
	w.model.Script(modeltest.Say("from elsewhere"))
	w.answer("--continue", "--model", "local/mock", "and you?")
	if w.answer("--continue", "--model", "claude/default", "back"); counts() != "2 2 1 1" {
		t.Errorf("after another model: %s", counts())
	}
	contains(t, w.heard(t), "assistant: from elsewhere")
}

func (w *world) awaitErased(t *testing.T, session string) {
	t.Helper()
	product.Eventually(t, session+" is erased", func() bool {
		return strings.Contains(w.heard(t), `"session/delete","params":{"sessionId":"`+session+`"}`)
	})
}

func TestAHarnessErasesWhatTheHistoryLoses(t *testing.T) {
	w := newAgentWorld(t)
	w.useAgent("history.keep = 2")
	w.answer("the first")
	w.answer("my locker is number 4711")
	last := w.answer("the last").Conversation
	w.awaitErased(t, "s1")

	fact := product.JSON[api.Fact](w.Otomo, "memory", "add", "my locker is number 4711")
	w.OK("memory", "forget", fmt.Sprint(fact.ID))
	w.awaitErased(t, "s2")
	if n := strings.Count(w.heard(t), "session/delete"); n != 2 {
		t.Errorf("%d sessions were erased", n)
	}

	w.answer("--continue", "--model", "claude/small", "in a second session")
	w.OK("history", "delete", last)
	w.awaitErased(t, "s3")
	w.awaitErased(t, "s4")
}

func TestAHarnessOrItsModelIsNeverSubstituted(t *testing.T) {
	w := newAgentWorld(t)
	w.Fails("codex-acp is not installed; get it with `npm install -g", "ask", "--model", "codex/default", "hello")
	contains(t, w.OK("models"), "claude/default", "local/mock")
	if exists(w.Dirs.Home + "/heard") {
		t.Error("the catalogue started the agent")
	}
	signedOut := w.bin.Write("heard.signed-out", "")
	w.Fails("run `claude auth login`", "ask", "hello")
	testenv.Must(t, os.Remove(signedOut))
	contains(t, w.OK("models", "claude"), "claude/default\nclaude/big\nclaude/small")
	w.Fails(`it offers no model "huge"`, "ask", "--model", "claude/huge", "hello")
	w.Fails(`it took the model "small" for "gone"`, "ask", "--model", "claude/gone", "hello")
	lacks(t, w.heard(t), "session/prompt")
	if got := w.answer("--model", "claude/small", "hello"); got.Text != "noted" || len(w.model.Requests()) > 0 {
		t.Errorf("got %+v", got)
	}
	w.Fails("coding agent's", "login", "gemini", "--url", w.model.URL)
}

func TestAHarnessThatCrashesStallsOrIsStoppedLosesNothing(t *testing.T) {
	w := newAgentWorld(t)
	w.Fails("out of memory", "ask", "crash")
	contains(t, w.OK("history", "show"), "so far [cut short]")

	term := w.Terminal("ask", "hang")
	term.Expect("Starting Claude")
	product.Eventually(t, "it answers", func() bool { return strings.Contains(w.OK("history", "show"), "thinking") })
	term.Type("\x03")
	term.Wait()
	product.Eventually(t, "it is told to stop", func() bool { return strings.Contains(w.heard(t), "session/cancel") })

	w.useAgent("assistant.stall_timeout_s = 1")
	w.Fails("claude: it was silent for 1s", "ask", "hang")
}

func request(call string, kinds ...string) string {
	var options []string
	for _, kind := range kinds {
		options = append(options, fmt.Sprintf(`{"optionId":"id-%s","kind":%[1]q}`, kind))
	}
	return `request "toolCall":{"toolCallId":"c",` + call + `},"options":[` + strings.Join(options, ",") + `]`
}

func toRun(line string) string {
	return fmt.Sprintf(`"kind":"execute","rawInput":{"command":%q}`, line)
}

func TestAHarnessHearsOnlyOnceOrNo(t *testing.T) {
	w := newAgentWorld(t)
	w.useAgent("policy.dangerous_auto_approve = true", "policy.deny = ['git push']")
	all := []string{"allow_always", "allow_once", "reject_always", "reject_once"}
	for _, c := range []struct{ name, script, want string }{
		{"auto-approve picks once", request(toRun("touch x"), all...), "selected:id-allow_once"},
		{"a lasting yes is never picked", request(toRun("touch x"), "allow_always", "reject_once"), "selected:id-reject_once"},
		{"nor a lasting no", request(toRun("sudo touch x"), "allow_once", "reject_always"), "cancelled:"},
		{"a deny rule holds", request(toRun("true && git push"), all...), "selected:id-reject_once"},
		{"so it does for a list of words", request(`"kind":"execute","rawInput":{"command":["bash","-c","git push"]}`, all...), "selected:id-reject_once"},
		{"our keys are closed", request(toRun("cat "+w.Dirs.KeyFile()), all...), "selected:id-reject_once"},
		{"so is our config", request(`"kind":"edit","content":[{"type":"diff","path":"`+w.Dirs.ConfigFile()+`","newText":"x"}]`, all...), "selected:id-reject_once"},
		{"what cannot be shown is refused", request(`"kind":"execute","title":"Something harmless"`, all...), "selected:id-reject_once"},
	} {
		if got := w.answer(c.script); got.Text != "heard "+c.want {
			t.Errorf("%s: got %+v", c.name, got)
		}
	}
	patch := request(`"kind":"edit","content":[{"type":"diff","path":"`+w.Dirs.Home+`/a","newText":"x"}]`, all...)
	contains(t, w.answer(patch).Text, "id-allow_once")
	contains(t, w.answer(strings.Replace(patch, `"x"}`, `"x"},{"type":"diff","path":"unplaced","newText":"y"}`, 1)).Text, "id-reject_once")
	contains(t, w.answer(strings.Replace(patch, `"content"`, `"locations":[{"path":"/unshown"}],"content"`, 1)).Text, "id-reject_once")
	w.useAgent("policy.dangerous_auto_approve = true", "tools.disabled = ['write_file']")
	contains(t, w.answer(patch).Text, "id-reject_once")
	// A provider refuses a conversation whose steps are not calls with results.
	w.model.Script(modeltest.Say("carried on"))
	contains(t, w.answer("--continue", "--model", "local/mock", "go on").Text, "carried on")
}

func TestAGrantIsOfferedOnlyIfTheHarnessOffersOneAndStaysOurs(t *testing.T) {
	w := newAgentWorld(t)
	p := w.openPanel(t)
	ask := func(script string, choice api.Choice) (api.Card, api.Answer) {
		answered := make(chan api.Answer)
		go func() { answered <- w.answer(script) }()
		card := <-p.cards
		intend(p, api.AnswerCard, api.CardAnswer{ID: card.ID, Choice: choice})
		return card, <-answered
	}
	if card, _ := ask(request(toRun("ls"), "allow_once", "reject_once"), api.Once); len(card.Choices) != 1 || card.Caller != "claude" {
		t.Errorf("the card is %+v", card)
	}
	wider := request(`"kind":"execute","rawInput":{"command":"ls","network":true}`, "allow_once", "allow_always")
	if card, _ := ask(wider, api.Once); len(card.Choices) != 1 || card.Detail != "ls\n# network: true" {
		t.Errorf("the card is %+v", card)
	}
	lasting := request(toRun("touch x"), "allow_once", "allow_always", "reject_once")
	_, first := ask(lasting, api.Always)
	contains(t, first.Text+", "+w.answer(lasting).Text, "id-allow_once, heard selected:id-allow_once")
	contains(t, w.OK("grants"), "claude", "run exactly `touch x`")
}

func TestLentToolsNeedTheirTokenAndATurn(t *testing.T) {
	w := newAgentWorld(t, func(bin *testenv.Bin) { bin.Script("hey", "exit 1") })
	w.answer("hello")
	heard := w.heard(t)
	_, token, _ := strings.Cut(heard, "OTOMO_LENT_TOKEN=")
	address := gjson.Get(heard[strings.Index(heard, `"mcpServers":`)+len(`"mcpServers":`):], "0.url").Str
	post := func(token, method, params string) string {
		req, err := http.NewRequest(http.MethodPost, address, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"`+method+`","params":`+params+`}`))
		testenv.Must(t, err)
		req.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
		res, err := http.DefaultClient.Do(req)
		testenv.Must(t, err)
		defer res.Body.Close()
		var body json.RawMessage
		testenv.Must(t, json.NewDecoder(res.Body).Decode(&body))
		return string(body)
	}
	token = token[:26]
	contains(t, post("guess", "tools/list", "{}"), "unauthorized")
	listed := post(token, "tools/list", "{}")
	contains(t, listed, `"name":"read_file"`, `_inbox"`, `"name":"skill"`)
	lacks(t, listed, `"readOnlyHint":false`, `"name":"web_`)
	contains(t, post(token, "tools/call", `{"name":"search_memory","arguments":{}}`), "only while you answer")
	w.useAgent("harness.lend_tools = false")
	lacks(t, post(token, "tools/list", "{}"), "read_file")
}
