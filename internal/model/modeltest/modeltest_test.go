package modeltest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"

	"otomo/internal/testenv"
)

func TestMalformedConversationsAreRefused(t *testing.T) {
	const (
		user       = `{"role":"user","content":"hi"}`
		chatCall   = `{"role":"assistant","tool_calls":[{"id":"a","function":{"name":"f"}}]}`
		chatResult = `{"role":"tool","tool_call_id":"a","content":""}`
		call       = `{"type":"function_call","call_id":"a","name":"f"}`
		result     = `{"type":"function_call_output","call_id":"a","output":""}`
	)
	for _, tt := range []struct {
		path    string
		entries []string
		want    string
	}{
		{"chat/completions", []string{user, chatCall, chatResult}, `"content":"ok"`},
		{"chat/completions", []string{user, chatCall}, "no result found"},
		{"chat/completions", []string{user, chatCall, user, chatResult}, "no result found"},
		{"chat/completions", []string{user, chatCall, chatResult, chatResult}, "no tool call found"},
		{"chat/completions", []string{user, `{"role":"assistant","content":""}`}, "needs text or a tool call"},
		{"chat/completions", []string{`{"role":"tool","content":[{"type":"image_url","image_url":{"url":"data:image/png"}}]}`}, "images are only allowed"},
		{"responses", []string{user, call, result}, `"delta":"ok"`},
		{"responses", []string{user, call}, "no result found"},
		{"responses", []string{user, result}, "no tool call found"},
		{"responses", []string{user, call, call, result, result}, "given twice"},
		{"responses", []string{user, `{"type":"reasoning","id":"rs"}`, call, result}, "not kept when store is false"},
	} {
		field := map[string]string{"responses": "input", "chat/completions": "messages"}[tt.path]
		body := `{"model":"m","stream":true,"` + field + `":[` + strings.Join(tt.entries, ",") + `]}`
		w := httptest.NewRecorder()
		Handler().ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/v1/"+tt.path, strings.NewReader(body)))
		if !strings.Contains(w.Body.String(), tt.want) {
			t.Errorf("%s\ngot %s, want %s", body, w.Body, tt.want)
		}
	}
}

func TestTheSDKReadsBothStreams(t *testing.T) {
	step := Reply(Answer{Thought: "hmm", Text: "One two", Calls: []ToolCall{{Name: "f", Args: `{"x":1}`}}, InputTokens: 9})
	options := []option.RequestOption{option.WithBaseURL(Start(t, step, step).URL)}

	chats := openai.NewChatCompletionService(options...)
	chunks := chats.NewStreaming(t.Context(), openai.ChatCompletionNewParams{Model: Model, Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage("hi")}})
	var chat openai.ChatCompletionAccumulator
	for chunks.Next() {
		chat.AddChunk(chunks.Current())
	}
	testenv.Must(t, chunks.Err())
	if m := chat.Choices[0].Message; m.Content != "One two" || m.ToolCalls[0].Function.Arguments != `{"x":1}` || chat.Usage.PromptTokens != 9 {
		t.Errorf("the SDK read %+v", chat.ChatCompletion)
	}

	service := responses.NewResponseService(options...)
	events := service.NewStreaming(t.Context(), responses.ResponseNewParams{Model: Model, Input: responses.ResponseNewParamsInputUnion{
		OfInputItemList: responses.ResponseInputParam{responses.ResponseInputItemParamOfMessage("hi", responses.EasyInputMessageRoleUser)},
	}})
	var last responses.ResponseStreamEventUnion
	for events.Next() {
		if last = events.Current(); last.AsAny() == nil {
			t.Errorf("the SDK does not know %s", last.Type)
		}
	}
	testenv.Must(t, events.Err())
	if r := last.AsResponseCompleted().Response; r.OutputText() != "One two" || r.Output[2].AsFunctionCall().Arguments != `{"x":1}` || r.Usage.InputTokens != 9 {
		t.Errorf("the SDK read %s", last.RawJSON())
	}
}

func TestMessagesReadLikeTheOtherAPIs(t *testing.T) {
	s := Serve(t, func(r Request) Step { return Call("f", `{"saw":"`+r.Last().Text+`"}`) })
	res, err := http.Post(s.URL+"/messages", "application/json", strings.NewReader(`{"model":"m","stream":true,
"system":[{"type":"text","text":"be brief"}],"tools":[{"name":"f"}],"messages":[{"role":"user","content":"hi"},
{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"f","input":{"x":1}}]},
{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":[{"type":"text","text":"42"}]}]}]}`))
	testenv.Must(t, err)
	defer res.Body.Close()
	stream, err := io.ReadAll(res.Body)
	testenv.Must(t, err)
	r := s.Requests()[0]
	if r.Instructions != "be brief" || r.Messages[1].Calls[0] != (ToolCall{"a", "f", `{"x":1}`}) || r.Last().CallID != "a" {
		t.Errorf("decoded %+v", r)
	}
	if !strings.Contains(string(stream), `42`) || !strings.Contains(string(stream), `"stop_reason":"tool_use"`) {
		t.Errorf("streamed %s", stream)
	}
}
