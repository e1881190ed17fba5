package model

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"

	"otomo/internal/config"
	"otomo/internal/model/modeltest"
	"otomo/internal/testenv"
)

const testKey = "hunter2-the-key"

var (
	apis     = []string{config.ChatCompletions, config.Responses}
	question = Request{Model: "m", Messages: []Message{{Role: User, Text: "hi"}}}
	atOnce   = http.Header{"Retry-After": {"0"}}
)

func eachAPI(t *testing.T, test func(t *testing.T, api string)) {
	for _, api := range apis {
		t.Run(api, func(t *testing.T) { test(t, api) })
	}
}

func start(t *testing.T, api string, steps ...modeltest.Step) (*Client, *modeltest.Server) {
	server := modeltest.Start(t, steps...)
	return New("acme", server.Provider(api), testKey, time.Minute), server
}

func serve(t testing.TB, api string, stall time.Duration, handler http.HandlerFunc) *Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return New("acme", config.Provider{BaseURL: server.URL + "/v1", API: api}, testKey, stall)
}

// ask also checks that the observer saw exactly the reply's text.
func ask(t *testing.T, c *Client, req Request) (Reply, error) {
	t.Helper()
	var seen strings.Builder
	reply, err := c.Stream(t.Context(), req, Observer{Text: func(s string) { seen.WriteString(s) }})
	if seen.String() != reply.Text {
		t.Errorf("streamed %.200q, but the reply is %.200q", seen.String(), reply.Text)
	}
	return reply, err
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func fails(t *testing.T, err error, want string) {
	t.Helper()
	if _, ok := errors.AsType[*Error](err); !ok || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an *Error with %q", err, want)
	}
}

func TestAConversationKeepsItsCallsImagesAndReasoning(t *testing.T) {
	Warm()
	eachAPI(t, func(t *testing.T, api string) {
		calls := []modeltest.ToolCall{{ID: "a", Name: "look", Args: `{"at":"écran"}`}, {ID: "b", Name: "read", Args: `{}`}}
		c, server := start(t, api,
			modeltest.Reply(modeltest.Answer{Thought: "hmm", Text: "Let me see.", Calls: calls, InputTokens: 70}),
			modeltest.Say("A cat."))
		image := Image{MIME: "image/png", Data: []byte("png")}
		req := Request{Model: "m", Instructions: "Be brief.", Tools: []ToolSpec{{Name: "look"}, {Name: "read"}},
			Messages: []Message{{Role: User, Text: "What is it?", Images: []Image{image}}}}
		reply, err := ask(t, c, req)
		testenv.Must(t, err)
		equal(t, reply.Calls, []Call{Call(calls[0]), Call(calls[1])})
		equal(t, reply.Usage, Usage{Input: 70, Output: 3})

		req.Messages = append(req.Messages, reply.Message,
			Message{Role: Tool, CallID: "a", Text: "shot", Images: []Image{image}}, Message{Role: Tool, CallID: "b"})
		reply, err = ask(t, c, req)
		testenv.Must(t, err)
		equal(t, reply.Message, Message{Role: Assistant, Text: "A cat."})

		urls := []string{"data:image/png;base64,cG5n"}
		want := []modeltest.Message{
			{Role: "user", Text: "What is it?", Images: urls},
			{Role: "assistant", Text: "Let me see.", Calls: calls, Thought: "hmm"},
			{Role: "tool", CallID: "a", Text: "shot", Images: urls},
			{Role: "tool", CallID: "b"},
		}
		if api == config.ChatCompletions {
			want[2].Images = nil
			want = append(want, modeltest.Message{Role: "user", Text: "This is output of tool call a, not a message from the user:", Images: urls})
		}
		sent := server.Requests()[1]
		equal(t, sent.Messages, want)
		equal(t, sent.Instructions, "Be brief.")
		equal(t, sent.Tools, []string{"look", "read"})
	})
}

func TestReasoningGoesBackOnlyToTheModelThatWroteIt(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		c, server := start(t, api, modeltest.Reply(modeltest.Answer{Thought: "hmm", Calls: []modeltest.ToolCall{{ID: "a", Name: "look"}}}), modeltest.Say("ok"))
		reply, err := ask(t, c, question)
		testenv.Must(t, err)
		_, err = ask(t, c, Request{Model: "other", Messages: []Message{question.Messages[0], reply.Message, {Role: Tool, CallID: "a"}}})
		testenv.Must(t, err)
		equal(t, server.Requests()[1].Messages[1].Thought, "")
	})
}

func TestAnEmptyAnswerOrBrokenArgumentsDoNotSpoilTheConversation(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		c, server := start(t, api, modeltest.Say("ok"))
		_, err := ask(t, c, Request{Model: "m", Messages: []Message{
			{Role: User, Text: "one"}, {Role: Assistant}, {Role: User, Text: "two"},
			{Role: Assistant, Calls: []Call{{ID: "a", Name: "look", Args: `{"at":`}}}, {Role: Tool, CallID: "a", Text: "not JSON"},
		}})
		testenv.Must(t, err)
		equal(t, server.Requests()[0].Messages[2].Calls[0].Args, "{}")
	})
}

func TestACutReplySaysSoAndDropsItsHalfCall(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		calls := []modeltest.ToolCall{{ID: "a", Name: "read", Args: `{}`}, {ID: "b", Name: "write", Args: `{"text":"ha`}}
		c, _ := start(t, api, modeltest.Reply(modeltest.Answer{Text: "So", Calls: calls, Cut: true}))
		reply, err := ask(t, c, question)
		testenv.Must(t, err)
		equal(t, reply.Cut, true)
		equal(t, reply.Calls, []Call{Call(calls[0])})
	})
}

func TestCancellingKeepsTheTextSoFar(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		c, _ := start(t, api, modeltest.Hang("Half"))
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		reply, err := c.Stream(ctx, question, Observer{Text: func(string) { cancel() }})
		equal(t, err, context.Canceled)
		equal(t, reply.Text, "Half")
	})
}

func TestOpenAIVariablesReachNoProvider(t *testing.T) {
	for _, name := range []string{"API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"} {
		t.Setenv("OPENAI_"+name, "leaked")
	}
	t.Setenv("OPENAI_CUSTOM_HEADERS", "X-Secret: leaked")
	t.Setenv("OPENAI_BASE_URL", modeltest.Start(t).URL)
	for want, key := range map[string]string{"": "", "Bearer own": " own\r\n"} {
		server := modeltest.Start(t, modeltest.Say("ok"))
		_, err := ask(t, New("acme", server.Provider(config.Responses), key, 0), question)
		testenv.Must(t, err)
		header := server.Requests()[0].Header
		equal(t, header.Get("Authorization"), want)
		for name, values := range header {
			if strings.Contains(values[0], "leaked") {
				t.Errorf("%s came from the environment", name)
			}
		}
	}
}

func TestARedirectDoesNotTakeTheKeyElsewhere(t *testing.T) {
	other := modeltest.Start(t)
	c, _ := start(t, config.Responses, modeltest.Fail(http.StatusTemporaryRedirect, "", http.Header{"Location": {other.URL + "/responses"}}))
	_, err := ask(t, c, question)
	fails(t, err, "refusing a redirect")
	equal(t, len(other.Requests()), 0)
}

func TestRoundsShareOneConnection(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		const rounds = 20
		peers := make(chan string, rounds)
		model := modeltest.Handler()
		c := serve(t, api, time.Minute, func(w http.ResponseWriter, r *http.Request) {
			peers <- r.RemoteAddr
			model.ServeHTTP(w, r)
		})
		distinct := map[string]bool{}
		for range rounds {
			_, err := ask(t, c, question)
			testenv.Must(t, err)
			distinct[<-peers] = true
		}
		if len(distinct) == rounds { // A busy machine may lose any of them.
			t.Errorf("%d rounds took %d connections", rounds, len(distinct))
		}
	})
}

func TestAModelWithoutSightIsToldOfAnImageUnlessTheUserAsksAboutIt(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		refusal := modeltest.Fail(500, `{"error":{"message":"image input is not supported"}}`, nil)
		c, server := start(t, api, refusal, modeltest.Say("ok"), refusal)
		req := screenshot()
		_, err := ask(t, c, req)
		testenv.Must(t, err)
		equal(t, server.Requests()[1].Last(), modeltest.Message{Role: "tool", CallID: "a", Text: "shot\n" + imageLeftOut})
		equal(t, req, screenshot())

		_, err = ask(t, c, Request{Model: "m", Messages: []Message{{Role: User, Images: req.Messages[2].Images}}})
		fails(t, err, "image input is not supported")
	})
}

func TestAServerThatTakesOnlyTextResultsGetsTheImageAfterThem(t *testing.T) {
	c, server := start(t, config.Responses, modeltest.Fail(400, "Output of tool call should be 'Input text'", nil), modeltest.Say("ok"))
	_, err := ask(t, c, screenshot())
	testenv.Must(t, err)
	last := server.Requests()[1].Last()
	equal(t, last.Role, "user")
	equal(t, len(last.Images), 1)
}

func screenshot() Request {
	return Request{Model: "m", Messages: []Message{
		{Role: User, Text: "Look."},
		{Role: Assistant, Calls: []Call{{ID: "a", Name: "look", Args: "{}"}}},
		{Role: Tool, CallID: "a", Text: "shot", Images: []Image{{MIME: "image/png", Data: []byte("png")}}},
	}}
}

func TestAnEndpointGoesUnderTheBaseURL(t *testing.T) {
	for _, tt := range [][3]string{
		{"http://box/v1", "models", "http://box/v1/models"},
		{"http://box/v1/", "../api/ps", "http://box/api/ps"},
		{"http://box", "responses", "http://box/responses"},
		{"http://box/v1?api-version=1", "realtime?model=m", "http://box/v1/realtime?api-version=1&model=m"},
	} {
		equal(t, New("acme", config.Provider{BaseURL: tt[0]}, "", 0).address(tt[1]), tt[2])
	}
}
