package model

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"otomo/internal/config"
	"otomo/internal/model/modeltest"
	"otomo/internal/testenv"
)

const (
	chatStop  = `{"choices":[{"delta":{},"finish_reason":"stop"}]}`
	completed = `{"type":"response.completed","response":{"status":"completed"}}`
)

func delta(fields string) string { return `{"choices":[{"delta":{` + fields + `}}]}` }

func TestCallsArriveInEveryServersManner(t *testing.T) {
	for name, pieces := range map[string][]string{
		"interleaved by index": {
			`{"index":0,"id":"1","function":{"name":"a"}}`, `{"index":1,"id":"2","function":{"name":"b"}}`,
			`{"index":0,"function":{"arguments":"{\"x\""}}`, `{"index":1,"function":{"arguments":"{}"}}`, `{"index":0,"function":{"arguments":":1}"}}`},
		"interleaved by id": {
			`{"id":"1","function":{"name":"a","arguments":"{\"x\""}}`, `{"id":"2","function":{"name":"b"}}`, `{"id":"1","function":{"arguments":":1}"}}`},
		"whole, in one chunk, with no id or index": {`{"function":{"name":"a","arguments":"{\"x\":1}"}},{"function":{"name":"b","arguments":"{}"}}`},
		"with an id on the first piece only": {
			`{"id":"1","function":{"name":"a","arguments":"{\"x\""}}`, `{"function":{"arguments":":1}"}}`,
			`{"id":"2","function":{"name":"b","arguments":"{"}}`, `{"function":{"arguments":"}"}}`},
		"with an index on the first piece only": {
			`{"index":0,"function":{"name":"a"}}`, `{"function":{"arguments":"{\"x\":1}"}}`, `{"index":1,"function":{"name":"b"}}`, `{"function":{"arguments":"{}"}}`},
		"with a new id on every piece": {
			`{"index":0,"id":"1","function":{"name":"a","arguments":"{\"x\""}}`, `{"index":0,"id":"2","function":{"arguments":":1}"}}`, `{"index":1,"id":"3","function":{"name":"b"}}`},
		"with one id for all": {`{"index":0,"id":"1","function":{"name":"a","arguments":"{\"x\":1}"}}`, `{"index":1,"id":"1","function":{"name":"b"}}`},
		"with the name repeated": {
			`{"index":0,"id":"1","function":{"name":"a","arguments":"{\"x\""}}`, `{"index":0,"id":"1","function":{"name":"a","arguments":":1}"}}`, `{"index":1,"id":"2","function":{"name":"b"}}`},
		"with objects and nulls": {`{"index":0,"id":null,"function":{"name":"a","arguments":{"x":1}}}`, `{"index":1,"function":{"name":"b","arguments":null}}`},
	} {
		t.Run(name, func(t *testing.T) {
			var events []string
			for _, piece := range pieces {
				events = append(events, delta(`"tool_calls":[`+piece+`]`))
			}
			c, _ := start(t, config.ChatCompletions, modeltest.Events(append(events, chatStop)...))
			reply, err := ask(t, c, question)
			testenv.Must(t, err)
			var got []string
			ids := map[string]bool{"": true}
			for _, call := range reply.Calls {
				got, ids[call.ID] = append(got, call.Name+call.Args), true
			}
			equal(t, got, []string{`a{"x":1}`, `b{}`})
			equal(t, len(ids), 3)
		})
	}
}

func TestOneToolCalledTwiceWithNoIDsIsTwoCalls(t *testing.T) {
	piece := delta(`"tool_calls":[{"function":{"name":"a","arguments":"{}"}}]`)
	c, _ := start(t, config.ChatCompletions, modeltest.Events(piece, piece, "[DONE]"))
	reply, err := ask(t, c, question)
	testenv.Must(t, err)
	equal(t, len(reply.Calls), 2)
}

func TestSignaturesAndPhasesComeBack(t *testing.T) {
	for _, tt := range []struct {
		api, want string
		events    []string
	}{
		{config.ChatCompletions, `"extra_content":{"sig":"s"}`, []string{delta(`"tool_calls":[{"id":"a","function":{"name":"f"},"extra_content":{"sig":"s"}}]`), chatStop}},
		{config.ChatCompletions, `"content":"","reasoning":"hm"`, []string{delta(`"reasoning":"hm","tool_calls":[{"id":"a","function":{"name":"f"}}]`), chatStop}},
		{config.Responses, `"phase":"commentary"`, []string{`{"type":"response.completed","response":{"output":[` +
			`{"type":"message","phase":"commentary","content":[{"text":"So"}]},{"type":"function_call","call_id":"a","name":"f","arguments":"{}"}]}}`}},
	} {
		c, server := start(t, tt.api, modeltest.Events(tt.events...), modeltest.Say("ok"))
		reply, err := ask(t, c, question)
		testenv.Must(t, err)
		_, err = ask(t, c, Request{Model: "m", Messages: []Message{question.Messages[0], reply.Message, {Role: Tool, CallID: "a"}}})
		testenv.Must(t, err)
		if body := string(server.Requests()[1].Body); !strings.Contains(body, tt.want) {
			t.Errorf("no %s in %s", tt.want, body)
		}
	}
}

func TestTheAnswerIsWhatTheModelMeantToShow(t *testing.T) {
	chat, responses := config.ChatCompletions, config.Responses
	item := func(text string) string {
		return `{"type":"response.output_item.done","item":{"type":"message","content":[{"type":"output_text","text":"` + text + `"}]}}`
	}
	hi := `{"type":"response.output_text.delta","delta":"Hi"}`
	for _, tt := range []struct {
		name, api, want string
		events          []string
	}{
		{"reasoning fields are left out", chat, "Hi", []string{delta(`"reasoning_content":"a","content":null`), delta(`"reasoning":"b"`), delta(`"content":"Hi"`), chatStop}},
		{"a think block is left out", chat, "Hi", []string{delta(`"content":"<think>a</think>\n\nHi"`), chatStop}},
		{"thinking parts are left out", chat, "Hi", []string{delta(`"content":[{"type":"thinking","thinking":[{"text":"a"}]},{"type":"text","text":"Hi"}]`), chatStop}},
		{"a refusal is shown", chat, "No.", []string{delta(`"refusal":"No."`), chatStop}},
		{"a null error is none", chat, "Hi", []string{`{"error":null,"choices":[{"delta":{"content":"Hi"}}]}`, "[DONE]"}},
		{"a failure after the end loses nothing", chat, "Hi", []string{delta(`"content":"Hi"`), chatStop, `{"error":"late"}`}},
		{"a streamed refusal is shown", responses, "No.", []string{`{"type":"response.refusal.delta","delta":"No."}`, completed}},
		{"summaries and unknown events are left out", responses, "Hi", []string{`{"type":"response.reasoning_summary_text.delta","delta":"a"}`, `{"type":"new"}`, hi, completed}},
		{"two messages are two paragraphs", responses, "Hi\n\nthere", []string{hi, item("Hi"), item("there"), completed}},
		{"text is not repeated from the end", responses, "Hi", []string{hi, `{"type":"response.completed","response":{"output":[{"type":"message","content":[{"text":"Hi"}]}]}}`}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			c, _ := start(t, tt.api, modeltest.Events(tt.events...))
			reply, err := ask(t, c, question)
			testenv.Must(t, err)
			equal(t, reply.Text, tt.want)
		})
	}
}

func TestThinkBlocksGoHoweverTheyAreSplit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for in, want := range map[string]string{
		"<think>a </thin b</think>\n\nHi":   "Hi",
		" \n<think></think>\n    code":      "    code",
		"<think>a</think><think>b</think>é": "é",
		"<think>never closed":               "",
		"Use <think>a</think> tags":         "Use <think>a</think> tags",
		"<thing>":                           "<thing>",
		"<":                                 "<",
		"\n\n":                              "",
	} {
		for range 100 {
			var f thinkFilter
			var got strings.Builder
			for rest := in; rest != ""; {
				n := 1 + random.IntN(min(len(rest), 9))
				got.WriteString(f.write(rest[:n]))
				rest = rest[n:]
			}
			equal(t, got.String()+f.flush(), want)
		}
	}
}

func TestEventsAreReadWithABOMAndCRLFAndNoLastBlankLine(t *testing.T) {
	body := "\ufeffdata:" + delta(`"content":"Hi"`) + "\r\n\r\n: comment\r\n\r\nevent: ping\r\ndata: x\r\n\r\ndata: " + chatStop
	c, _ := start(t, config.ChatCompletions, modeltest.Fail(http.StatusOK, body, nil))
	reply, err := ask(t, c, question)
	testenv.Must(t, err)
	equal(t, reply.Text, "Hi")
}

func TestAStreamCutAnywhereIsAnErrorOrTheWholeReply(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		_, server := start(t, api, modeltest.Reply(modeltest.Answer{Text: "One two", Calls: []modeltest.ToolCall{{ID: "a", Name: "f", Args: `{"x":1}`}}}))
		body, err := marshal(dialectOf(api).encode(question, encoding{}))
		testenv.Must(t, err)
		res, err := http.Post(server.URL+"/"+dialectOf(api).path, "application/json", strings.NewReader(string(body)))
		testenv.Must(t, err)
		defer res.Body.Close()
		stream, err := io.ReadAll(res.Body)
		testenv.Must(t, err)

		c, server := start(t, api)
		for n := 0; n < len(stream); n += 1 + n/50 {
			server.Script(modeltest.Fail(http.StatusOK, string(stream[:n]), nil))
			d := newDraft("", nil)
			if err := c.attempt(t.Context(), dialectOf(api), body, d); err != nil {
				equal(t, err.Error(), dropped().Error())
				continue
			}
			equal(t, d.reply().Message, Message{Role: Assistant, Text: "One two", Calls: []Call{{"a", "f", `{"x":1}`}}})
		}
	})
}

func TestAStallIsCalledAStall(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		for _, text := range []string{"", "Half"} {
			c, _ := start(t, api, modeltest.Hang(text))
			c.stall = 100 * time.Millisecond
			_, err := ask(t, c, question)
			fails(t, err, "stalled")
			if errors.Is(err, context.Canceled) || strings.Contains(err.Error(), "cancel") {
				t.Errorf("a stall passes for a cancellation: %v", err)
			}
		}
	})
}

// endless repeats an event until the client leaves.
func endless(t *testing.T, stall, every time.Duration, event string) *Client {
	return serve(t, config.ChatCompletions, stall, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		for r.Context().Err() == nil {
			fmt.Fprint(w, event+"\n\n")
			_ = http.NewResponseController(w).Flush()
			time.Sleep(every)
		}
	})
}

func TestKeepAlivesDoNotHoldAReplyForEver(t *testing.T) {
	for _, event := range []string{": keep-alive", "data: " + delta(""), "event: ping\ndata: {}"} {
		_, err := ask(t, endless(t, 30*time.Millisecond, time.Millisecond, event), question)
		fails(t, err, "stalled")
	}
}

func TestAnEndlessReplyIsStopped(t *testing.T) {
	filler := strings.Repeat("a", 1<<20)
	for _, fields := range []string{
		`"content":"` + filler + `"`,
		`"reasoning_content":"` + filler + `"`,
		`"tool_calls":[{"function":{"arguments":"` + filler + `"}}]`,
		`"tool_calls":[{"function":{"name":"a","arguments":"{}"}}]`,
	} {
		reply, err := ask(t, endless(t, time.Minute, 0, "data: "+delta(fields)), question)
		fails(t, err, "stopped at its limit")
		if len(reply.Text) > maxReply || reply.Calls != nil {
			t.Errorf("kept %d bytes and %d calls", len(reply.Text), len(reply.Calls))
		}
	}
}
