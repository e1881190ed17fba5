package modeltest

import (
	"io"
	"maps"
	"net/http"
)

// A Step is the answer to one request.
type Step struct {
	play func(*exchange)
}

// A ToolCall is a call of a tool, with its arguments as JSON.
type ToolCall struct {
	// ID is made up if a step leaves it empty.
	ID, Name, Args string
}

// An Answer is a whole reply.
type Answer struct {
	// Thought is reasoning: encrypted in Responses, reasoning_content in Chat Completions.
	Thought string
	// Text is streamed word by word.
	Text  string
	Calls []ToolCall
	// Cut ends the reply at the length limit.
	Cut bool
	// InputTokens is reported as usage. The default is a quarter of the request's bytes.
	InputTokens int
}

// Reply gives the answer.
func Reply(a Answer) Step {
	return Step{func(x *exchange) {
		x.begin(a)
		x.finish(a)
	}}
}

// Say answers with text.
func Say(text string) Step { return Reply(Answer{Text: text}) }

// Call calls one tool.
func Call(name, args string) Step { return Calls(ToolCall{Name: name, Args: args}) }

// Calls calls several tools at once.
func Calls(calls ...ToolCall) Step { return Reply(Answer{Calls: calls}) }

// Fail answers with an HTTP status. The header may be nil.
func Fail(status int, body string, header http.Header) Step {
	return Step{func(x *exchange) {
		maps.Copy(x.w.Header(), header)
		x.w.WriteHeader(status)
		_, _ = io.WriteString(x.w, body)
	}}
}

// ContextFull refuses the conversation as too long.
func ContextFull() Step {
	return Fail(http.StatusBadRequest, `{"error":{"message":"Your input exceeds the context window of this model.",`+
		`"type":"invalid_request_error","code":"context_length_exceeded"}}`, nil)
}

// Hang sends the text, and then nothing until the client leaves. With no text,
// it does not even send headers.
func Hang(text string) Step {
	return Step{func(x *exchange) {
		if text != "" {
			x.begin(Answer{Text: text})
		}
		<-x.ctx.Done()
	}}
}

// Drop sends the text, and then breaks the connection.
func Drop(text string) Step {
	return Step{func(x *exchange) {
		x.begin(Answer{Text: text})
		panic(http.ErrAbortHandler)
	}}
}

// Events streams each string as the data of one event, and nothing else.
func Events(data ...string) Step {
	return Step{func(x *exchange) {
		for _, d := range data {
			x.send("", d)
		}
	}}
}

// Func chooses the step when the request arrives. It runs on the server's
// goroutine, and may block.
func Func(choose func(Request) Step) Step {
	return Step{func(x *exchange) { choose(x.req).play(x) }}
}
