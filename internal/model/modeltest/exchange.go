package modeltest

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"otomo/internal/config"
)

// An exchange writes the events of one reply.
type exchange struct {
	w      http.ResponseWriter
	ctx    context.Context
	req    Request
	serial int

	sequence int
	items    []string
	blocks   int
}

func quote(s string) string {
	quoted, _ := json.Marshal(s)
	return string(quoted)
}

func (x *exchange) send(event, data string) {
	x.w.Header().Set("Content-Type", "text/event-stream")
	if event != "" {
		fmt.Fprintf(x.w, "event: %s\n", event)
	}
	fmt.Fprintf(x.w, "data: %s\n\n", data)
	_ = http.NewResponseController(x.w).Flush()
}

// begin streams the thought and the text.
func (x *exchange) begin(a Answer) {
	switch x.req.API {
	case config.Responses:
		x.beginResponse(a)
		return
	case Messages:
		x.beginMessage(a)
		return
	}
	x.delta(`"role":"assistant","content":""`, "null")
	if a.Thought != "" {
		x.delta(`"reasoning_content":`+quote(a.Thought), "null")
	}
	for word := range strings.SplitAfterSeq(a.Text, " ") {
		x.delta(`"content":`+quote(word), "null")
	}
}

// finish streams the calls and the end.
func (x *exchange) finish(a Answer) {
	input, output := x.inputTokens(a), len(a.Text)/4+1
	switch x.req.API {
	case config.Responses:
		x.finishResponse(a, input, output)
		return
	case Messages:
		x.finishMessage(a, output)
		return
	}
	reason := "stop"
	for i, c := range a.Calls {
		reason = "tool_calls"
		x.delta(fmt.Sprintf(`"tool_calls":[{"index":%d,"id":%s,"type":"function","function":{"name":%s,"arguments":""}}]`, i, x.callID(i, c), quote(c.Name)), "null")
		for _, half := range halves(c.Args) {
			x.delta(fmt.Sprintf(`"tool_calls":[{"index":%d,"function":{"arguments":%s}}]`, i, quote(half)), "null")
		}
	}
	if a.Cut {
		reason = "length"
	}
	x.delta("", quote(reason))
	x.chunk(fmt.Sprintf(`"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d}`, input, output, input+output))
	x.send("", "[DONE]")
}

func (x *exchange) inputTokens(a Answer) int { return cmp.Or(a.InputTokens, len(x.req.Body)/4) }

func (x *exchange) callID(i int, c ToolCall) string {
	return quote(cmp.Or(c.ID, fmt.Sprintf("call_%d_%d", x.serial, i)))
}

func halves(s string) []string {
	runes := []rune(s)
	return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}

func (x *exchange) chunk(fields string) {
	x.send("", fmt.Sprintf(`{"id":"chatcmpl-%d","object":"chat.completion.chunk","created":1,"model":%s,%s}`, x.serial, quote(x.req.Model), fields))
}

func (x *exchange) delta(fields, reason string) {
	x.chunk(`"choices":[{"index":0,"delta":{` + fields + `},"finish_reason":` + reason + `}]`)
}

func (x *exchange) event(kind, format string, args ...any) {
	kind = "response." + kind
	x.send(kind, fmt.Sprintf(`{"type":%q,"sequence_number":%d,%s}`, kind, x.sequence, fmt.Sprintf(format, args...)))
	x.sequence++
}

func (x *exchange) response(kind, status, fields string) {
	x.event(kind, `"response":{"id":"resp_%d","object":"response","created_at":1,"model":%s,"status":%q,"error":null,"output":[%s]%s}`,
		x.serial, quote(x.req.Model), status, strings.Join(x.items, ","), fields)
}

func (x *exchange) added(item string) {
	x.event("output_item.added", `"output_index":%d,"item":%s`, len(x.items), item)
}

func (x *exchange) done(item string) {
	x.event("output_item.done", `"output_index":%d,"item":%s`, len(x.items), item)
	x.items = append(x.items, item)
}

func (x *exchange) message(status, content string) string {
	return fmt.Sprintf(`{"type":"message","id":"msg_%d","role":"assistant","status":%q,"content":[%s]}`, x.serial, status, content)
}

func (x *exchange) beginResponse(a Answer) {
	x.response("created", "in_progress", "")
	if a.Thought != "" {
		item := fmt.Sprintf(`{"type":"reasoning","id":"rs_%d","summary":[]`, x.serial)
		x.added(item + "}")
		if x.req.wantsReasoning {
			item += `,"encrypted_content":` + quote(base64.StdEncoding.EncodeToString([]byte(a.Thought)))
		}
		x.done(item + "}")
	}
	if a.Text == "" {
		return
	}
	x.added(x.message("in_progress", ""))
	for word := range strings.SplitAfterSeq(a.Text, " ") {
		x.event("output_text.delta", `"item_id":"msg_%d","output_index":%d,"content_index":0,"logprobs":[],"delta":%s`, x.serial, len(x.items), quote(word))
	}
}

func (x *exchange) finishResponse(a Answer, input, output int) {
	if a.Text != "" {
		x.done(x.message("completed", `{"type":"output_text","annotations":[],"text":`+quote(a.Text)+`}`))
	}
	for i, c := range a.Calls {
		id := fmt.Sprintf("fc_%d_%d", x.serial, i)
		name := quote(c.Name)
		if space, member, ok := strings.Cut(c.Name, "."); ok && x.req.foreign {
			name = quote(member) + `,"namespace":` + quote(space)
		}
		item := fmt.Sprintf(`{"type":"function_call","id":%q,"call_id":%s,"name":%s,"arguments":`, id, x.callID(i, c), name)
		x.added(item + `""}`)
		for _, half := range halves(c.Args) {
			x.event("function_call_arguments.delta", `"item_id":%q,"output_index":%d,"delta":%s`, id, len(x.items), quote(half))
		}
		x.done(item + quote(c.Args) + "}")
	}
	usage := fmt.Sprintf(`,"usage":{"input_tokens":%d,"output_tokens":%d,"total_tokens":%d}`, input, output, input+output)
	if a.Cut {
		x.response("incomplete", "incomplete", usage+`,"incomplete_details":{"reason":"max_output_tokens"}`)
		return
	}
	x.response("completed", "completed", usage)
}
