package model

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"otomo/internal/config"
	"otomo/internal/model/modeltest"
	"otomo/internal/testenv"
)

func TestErrorsAreInTheProvidersWords(t *testing.T) {
	const checkURL = "; check providers.acme.base_url in config.toml"
	for _, tt := range []struct {
		status     int
		body, want string
	}{
		{404, `{"error":{"message":"The model m does not exist.","code":"model_not_found"}}`, "acme (HTTP 404): The model m does not exist."},
		{400, `{"code":"invalid argument","error":"Bad tool"}`, "acme (HTTP 400): Bad tool"},
		{400, `[{"error":{"code":400,"message":"In a list"}}]`, "acme (HTTP 400): In a list"},
		{422, `{"detail":[{"loc":["body","x"],"msg":"Field required"}]}`, `acme (HTTP 422): Field required at ["body","x"]`},
		{400, `{"error":{"message":"Provider returned error","metadata":{"raw":"{\"message\":\"No images\"}"}}}`, "acme (HTTP 400): Provider returned error: No images"},
		{400, `{"why":7}`, `acme (HTTP 400): {"why":7}`},
		{403, "<html><title>No</title><style>p{}</style><p>Blocked &amp; logged</p></html>", "acme (HTTP 403): Blocked & logged"},
		{403, "", "acme (HTTP 403): forbidden"},
		{403, `{"message":"one\ntwo\u202e\u001b"}`, "acme (HTTP 403): one two"},
		{403, strings.Repeat("a", 1<<20), "acme (HTTP 403): " + strings.Repeat("a", maxMessage-1) + "…"},
		{403, strings.Repeat("a", maxMessage-12) + testKey, "acme (HTTP 403): " + strings.Repeat("a", maxMessage-12) + "[redacted]"},
		{401, `{"error":"Wrong key ` + testKey + `."}`, "acme (HTTP 401): Wrong key [redacted]; run `otomo login acme`"},
		{400, `{"error":"Incorrect API key provided"}`, "acme (HTTP 400): Incorrect API key provided; run `otomo login acme`"},
		{404, "404 page not found\n", "acme (HTTP 404): 404 page not found" + checkURL},
		{200, "<h1>Sign in to Wi-Fi</h1>", "acme: the answer is not an event stream: Sign in to Wi-Fi" + checkURL},
		{200, `{"error":"No model is loaded"}`, "acme: No model is loaded"},
		{200, "data: what " + testKey + "\n\n", "acme: the reply holds an event that cannot be read: what [redacted]"},
		{429, `{"error":{"message":"Check your plan.","code":"insufficient_quota"}}`, "acme (HTTP 429): Check your plan."},
		{429, `{"error":"Your team has used all available credits"}`, "acme (HTTP 429): Your team has used all available credits"},
	} {
		c, _ := start(t, config.ChatCompletions, modeltest.Fail(tt.status, tt.body, nil))
		if _, err := ask(t, c, question); err == nil || err.Error() != tt.want || errors.Is(err, ErrContextFull) {
			t.Errorf("got  %v\nwant %s", err, tt.want)
		}
	}
}

func TestAnErrorInMidStreamKeepsTheTextAndIsNotRetried(t *testing.T) {
	for _, event := range []string{
		`{"error":{"message":"Out of memory","code":500}}`,
		`{"error":"Out of memory"}`,
		`{"object":"error","message":"Out of memory"}`,
		`{"type":"error","code":"server_error","message":"Out of memory"}`,
		`{"type":"response.failed","response":{"error":{"code":"server_error","message":"Out of memory"}}}`,
		`{"choices":[{"finish_reason":"error","error":{"message":"Out of memory"}}]}`,
	} {
		api, text := config.ChatCompletions, delta(`"content":"Half"`)
		if strings.HasPrefix(event, `{"type"`) {
			api, text = config.Responses, `{"type":"response.output_text.delta","delta":"Half"}`
		}
		c, _ := start(t, api, modeltest.Events(text, event))
		reply, err := ask(t, c, question)
		fails(t, err, ": Out of memory")
		equal(t, reply.Text, "Half")
	}
	eachAPI(t, func(t *testing.T, api string) {
		c, _ := start(t, api, modeltest.Drop("Half"))
		reply, err := ask(t, c, question)
		fails(t, err, "before the reply was finished")
		equal(t, reply.Text, "Half")
	})
}

func TestAFullContextIsKnownInEveryWording(t *testing.T) {
	for said, want := range map[string]bool{
		"This model's maximum context length is 8192 tokens.":                                       true,
		"Your input exceeds the context window of this model.":                                      true,
		"This model's maximum prompt length is 131072 but the request contains 200000 tokens.":      true,
		"request (9000 tokens) exceeds the available context size (4096 tokens), try increasing it": true,
		"Context size has been exceeded.":                                                           true,
		"prompt is too long: 210000 tokens > 200000 maximum":                                        true,
		"The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).":   true,
		"The number of tokens to keep from the initial prompt is greater than the context length":   true,
		"The decoder prompt (length 5000) is longer than the maximum model length of 4096.":         true,
		"Cannot truncate prompt with n_keep (4270) >= n_ctx (4096)":                                 true,
		"The prompt, reasoning included, exceeds the context window.":                               true,
		"Please reduce the length of the messages or completion.":                                   true,
		"context deadline exceeded":                                                                 false,
		"Invalid 'tools[0].name': string too long.":                                                 false,
	} {
		c, _ := start(t, config.ChatCompletions, modeltest.Fail(400, `{"error":{"message":"`+said+`"}}`, nil))
		_, err := ask(t, c, question)
		fails(t, err, said)
		if errors.Is(err, ErrContextFull) != want {
			t.Errorf("%q: full is %v", said, !want)
		}
	}
	c, _ := start(t, config.Responses, modeltest.ContextFull(), modeltest.Events(`{"type":"error","code":"context_length_exceeded","message":"No."}`))
	for range 2 {
		_, err := ask(t, c, question)
		equal(t, errors.Is(err, ErrContextFull), true)
	}
}

func TestARequestOverTheTokenRateIsFullOnlyIfNoWaitHelps(t *testing.T) {
	for requested, full := range map[string]bool{"36278": true, "546": false} {
		failure := parseError(429, []byte(`{"error":{"code":"rate_limit_exceeded","message":`+
			`"Request too large for m on tokens per min (TPM): Limit 30000, Requested `+requested+`."}}`))
		equal(t, [2]bool{failure.full, failure.transient}, [2]bool{full, !full})
	}
}

func TestAServerThatIsDownNamesTheFix(t *testing.T) {
	server := httptest.NewServer(nil)
	server.Close()
	c := New("acme", config.Provider{BaseURL: server.URL}, "", 0)
	_, err := c.Stream(t.Context(), question, Observer{Retry: func(time.Duration, error) { t.Error("retried") }})
	fails(t, err, "nothing is listening at "+server.Listener.Addr().String()+"; start the server, or connect again with `otomo login acme`")
}

func TestPassingFailuresAreRetriedWithTheSameRequest(t *testing.T) {
	for _, status := range []int{408, 409, 429, 500, 502, 529} {
		c, server := start(t, config.Responses, modeltest.Fail(status, "busy", atOnce), modeltest.Say("ok"))
		reply, err := ask(t, c, question)
		testenv.Must(t, err)
		equal(t, reply.Text, "ok")
		equal(t, string(server.Requests()[1].Body), string(server.Requests()[0].Body))
	}
}

func TestRetriesEnd(t *testing.T) {
	c, server := start(t, config.Responses, slices.Repeat([]modeltest.Step{modeltest.Fail(503, "busy", atOnce)}, maxRetries+1)...)
	_, err := ask(t, c, question)
	fails(t, err, "busy")
	equal(t, len(server.Requests()), maxRetries+1)
}

// firstPause returns the wait that follows a step, and cancels it.
func firstPause(t *testing.T, step modeltest.Step) (wait time.Duration) {
	t.Helper()
	c, _ := start(t, config.Responses, step)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := c.Stream(ctx, question, Observer{Retry: func(d time.Duration, _ error) { wait = d; cancel() }})
	equal(t, err, context.Canceled)
	return wait
}

func TestRetryAfterIsHonouredExactly(t *testing.T) {
	for want, header := range map[time.Duration]http.Header{
		2 * time.Minute:         {"Retry-After": {"120"}},
		1500 * time.Millisecond: {"Retry-After": {"1.5"}},
		250 * time.Millisecond:  {"Retry-After": {"1"}, "Retry-After-Ms": {"250"}},
		30 * time.Second:        {"Retry-After": {"Mon, 01 Jan 2001 00:00:30 GMT"}, "Date": {"Mon, 01 Jan 2001 00:00:00 GMT"}},
		0:                       {"Retry-After": {"Mon, 01 Jan 2001 00:00:30 GMT"}},
	} {
		equal(t, firstPause(t, modeltest.Fail(429, "slow down", header)), want)
	}
}

func TestAWaitInAnErrorsWordsIsHonouredUnlessAHeaderGivesOne(t *testing.T) {
	const limited = `{"code":"rate_limit_exceeded","message":"Rate limit reached. Please try again in 1m9.8s. Visit us."}`
	equal(t, firstPause(t, modeltest.Events(`{"type":"response.failed","response":{"error":`+limited+`}}`)), 69800*time.Millisecond)
	equal(t, firstPause(t, modeltest.Fail(429, limited, nil)), 69800*time.Millisecond)
	equal(t, firstPause(t, modeltest.Fail(429, limited, http.Header{"Retry-After": {"70"}})), 70*time.Second)
}

func TestWithoutAUsableRetryAfterItBacksOff(t *testing.T) {
	for i, step := range []modeltest.Step{
		modeltest.Fail(503, "", http.Header{"Retry-After": {"NaN"}, "Retry-After-Ms": {"-1"}}),
		modeltest.Drop(""),
		modeltest.Func(func(modeltest.Request) modeltest.Step { panic(http.ErrAbortHandler) }),
		modeltest.Events(`{"type":"error","code":"server_error","message":"Oops"}`),
		modeltest.Events(`{"type":"response.created"}`, "[DONE]"),
	} {
		if wait := firstPause(t, step); wait < firstWait*3/4 || wait > firstWait {
			t.Errorf("step %d: waits %s", i, wait)
		}
	}
}

func TestALongWaitFailsAtOnceAndSaysHowLong(t *testing.T) {
	for after, want := range map[string]string{"121": "2m1s", "1e300": "8760h0m0s"} {
		c, _ := start(t, config.Responses, modeltest.Fail(429, "Slow down.", http.Header{"Retry-After": {after}}))
		_, err := ask(t, c, question)
		fails(t, err, "Slow down; it asks to wait "+want)
	}
}

func TestOptionalFieldsAreLeftOutOnceWhenRefused(t *testing.T) {
	for api, field := range map[string]string{config.Responses: "encrypted", config.ChatCompletions: "stream_options"} {
		refusal := modeltest.Fail(400, field+" is not supported", nil)
		c, server := start(t, api, refusal, modeltest.Say("ok"), refusal, refusal)
		_, err := ask(t, c, question)
		testenv.Must(t, err)
		equal(t, strings.Contains(string(server.Requests()[0].Body), field), true)
		equal(t, strings.Contains(string(server.Requests()[1].Body), field), false)
		_, err = ask(t, c, question)
		fails(t, err, "is not supported")
	}
}

func TestASearchGoesWithoutIncludeWhereThatIsRefused(t *testing.T) {
	refusal := modeltest.Fail(400, `{"code":"400","error":"Argument not supported: include"}`, nil)
	c, server := start(t, config.Responses, refusal, modeltest.Events(`{"type":"response.output_text.delta","delta":"High at noon."}`, completed), refusal, refusal)
	m := &Model{Client: c, ID: "m"}
	found, err := m.Search(t.Context(), "tides", false)
	testenv.Must(t, err)
	equal(t, found.Text, "High at noon.")
	equal(t, strings.Contains(string(server.Requests()[1].Body), `"include"`), false)
	_, err = m.Search(t.Context(), "tides", false)
	fails(t, err, "not supported: include")
}
