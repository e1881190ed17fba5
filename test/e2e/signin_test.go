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

	"github.com/tidwall/gjson"

	"otomo/internal/api"
	"otomo/internal/model/modeltest"
	"otomo/internal/model/signin/signintest"
	"otomo/internal/testenv"
	"otomo/test/product"
)

// A signInWorld has ChatGPT on loopback, and a browser that notes what it is given.
type signInWorld struct {
	*world
	t      *testing.T
	server *signintest.Server
}

func newSignInWorld(t *testing.T) *signInWorld {
	w := &signInWorld{t: t, world: newWorld(t, func(bin *testenv.Bin) {
		bin.Link("bash", "env", "mv")
		bin.Script("xdg-open", `env >>"$HOME/children"; echo "$@" >>"$HOME/children"; echo "$1" >"$HOME/link.new"; mv "$HOME/link.new" "$HOME/link"`)
	})}
	w.server = signintest.Start(t, w.model)
	w.Configure(fmt.Sprintf("log.level = 'debug'\npolicy.dangerous_auto_approve = true\nproviders.chatgpt = {base_url = '%s/v1', issuer = '%[1]s'}\n"+
		"providers.xai = {base_url = '%[1]s/v1', client_id = %q, device_url = '%[1]s/device', token_url = %[3]q}", w.server.URL, signintest.ClientID, w.server.Device().TokenURL))
	return w
}

// opened returns the next link that the browser is given.
func (w *signInWorld) opened() string {
	file := filepath.Join(w.Dirs.Home, "link")
	product.Eventually(w.t, "the browser opens", func() bool { return exists(file) })
	defer os.Remove(file)
	return strings.TrimSpace(read(w.t, file))
}

func (w *signInWorld) signIn(provider, prompt string) {
	term := w.Terminal("login", provider)
	term.Expect(prompt)
	w.server.Visit(w.opened())
	term.Expect("now answers with " + provider + "/mock")
	if term.Wait() != 0 {
		w.t.Fatal(term.Screen())
	}
}

func TestChatGPTAnswersUnderItsRulesAndItsTokensStaySecret(t *testing.T) {
	w := newSignInWorld(t)
	w.Fails("run `otomo login chatgpt`", "ask", "--model", "chatgpt/mock", "hello")
	w.signIn("chatgpt", "finish signing in there")
	contains(t, w.Pipe("", "doctor").Stdout, signintest.Email)

	w.server.Expire()
	var wg sync.WaitGroup
	for range 4 {
		w.model.Script(modeltest.Say("hi"))
		wg.Go(func() { contains(t, w.Pipe("", "ask", "hello").Stdout, "hi") })
	}
	if wg.Wait(); w.server.Seen().Refreshes != 1 {
		t.Errorf("four questions made %d refreshes", w.server.Seen().Refreshes)
	}

	tokens := w.server.Seen().Issued
	copied := w.bin.Write("copied", strings.Join(tokens, "\n"))
	w.model.Script(modeltest.Call("otomo.read_file", `{"path":"`+copied+`"}`), modeltest.Call("otomo.run_shell", `{"command":"env >>children"}`), modeltest.Say("read"))
	contains(t, w.Pipe("", "ask", "read it").Stdout, "read")
	body := gjson.ParseBytes(w.lastRequest().Body)
	if got := body.Get(`[@keys,store,tools.#.type,input.#(type=="function_call").namespace]`).Raw; got != `[["model","stream","store","include","instructions","tools","input"],false,["namespace"],"otomo"]` {
		t.Errorf("the request has %s", got)
	}
	contains(t, w.OK("history"), " tokens in, ")

	w.model.Script(modeltest.Fail(http.StatusTooManyRequests, `{"error":{"code":"subscription_sharing_usage_limit_exceeded","message":"Spent by `+tokens[2]+`"}}`, nil))
	said := w.Fails("chatgpt.com/settings/usage", "ask", "more").Stderr
	w.model.Script(modeltest.Events(`{"type":"response.failed","response":{"error":{"code":"subscription_sharing_usage_unavailable","message":"Later"}}}`), modeltest.Say("again"))
	contains(t, w.Pipe("", "ask", "more").Stdout, "again")

	for _, request := range w.model.Requests() {
		lacks(t, string(request.Body), tokens...)
	}
	lacks(t, said+read(t, w.Dirs.DaemonLog())+w.OK("--json", "activity")+read(t, w.Dirs.Home+"/children"), tokens...)
	contains(t, w.OK("logout", "chatgpt"), "Signed out.")
	for _, token := range tokens {
		if w.onDisk(t, token) {
			t.Error("a token outlived the sign-out")
		}
	}
}

func TestAnEndedSessionAsksForANewSignIn(t *testing.T) {
	w := newSignInWorld(t)
	w.signIn("xai", "enter the code "+signintest.UserCode)
	w.server.Expire()
	w.server.With(func(s *signintest.State) { s.Refusal = "invalid_grant" })
	w.Fails("the session has ended, so you are not signed in; run `otomo login xai`", "ask", "hello")
}

func TestASignInEndsWithItsTerminalButOutlastsAPanel(t *testing.T) {
	w := newSignInWorld(t)
	p := w.openPanel(t)
	term := w.Terminal("login", "chatgpt")
	term.Expect("finish signing in there")
	w.opened()
	term.Type("\x03")
	term.Wait()
	contains(t, intend(p, api.AwaitSignIn, api.None{}).Error, "cancelled")
	contains(t, fmt.Sprint(intend(p, api.ListSettings, api.None{})), "the sign-in was cancelled")

	state := intend(p, api.StartSignIn, api.SignInRequest{Provider: "chatgpt", NoBrowser: true})
	p.Close()
	w.server.Visit(state.URL)
	p = w.openPanel(t)
	if state = intend(p, api.AwaitSignIn, api.None{}); state.Error != "" || p.status().Model != "chatgpt/mock" {
		t.Errorf("it ended as %+v, with the model %q", state, p.status().Model)
	}
	if first := intend(p, api.ListProviders, api.None{})[0]; !first.Stored || first.Detail != signintest.Email {
		t.Errorf("the provider shows as %+v", first)
	}
}

func TestLocalServersAreFoundOnRequest(t *testing.T) {
	w := newWorld(t)
	other := httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	w.Configure(fmt.Sprintf("assistant.local_servers = [%q]", other.URL))
	w.Fails("no server answers at "+other.URL, "login", "--find")
	w.Configure(fmt.Sprintf("assistant.local_servers = [%q, %q]", modeltest.Start(t).URL, w.model.URL))
	w.Fails("connect one with", "login", "--find")
	w.Configure(fmt.Sprintf("assistant.local_servers = [%q, %q]", other.URL, w.model.URL))
	contains(t, w.OK("login", "--find"), w.model.URL, "now answers with local/mock")
}
