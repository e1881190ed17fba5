package acp

import (
	"bufio"
	"context"
	"encoding/json"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"otomo/internal/testenv"
)

// A recorder keeps an agent's words, and gives every request one answer.
type recorder struct {
	Listener
	yes   bool
	words string
	asked []ToolCall
	ended error
}

func (r *recorder) Text(piece string) { r.words += piece }
func (r *recorder) Step(ToolCall)     {}
func (r *recorder) Permit(_ context.Context, call ToolCall, _ bool) bool {
	r.asked = append(r.asked, call)
	return r.yes
}

const transcript = `a banner
{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"agent_message_chunk","content":{"text":"ours"}}}}` + "\r" + `
{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"t","update":{"sessionUpdate":"agent_message_chunk","content":{"text":"another's"}}}}
{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"tool_call","toolCallId":"c","kind":"execute","rawInput":{"command":["rm","a b"]}}}}

{"jsonrpc":"2.0","id":1,"method":"session/request_permission","params":{"sessionId":"s","toolCall":{"toolCallId":"c"},"options":[{"optionId":"a","kind":"allow_always"},{"optionId":"o","kind":"allow_once"},{"optionId":"r","kind":"reject_once"}]}}
{"jsonrpc":"2.0","id":2,"result":{"usage":{"inputTokens":9223372036854775807,"cachedReadTokens":1,"outputTokens":-1}}}
`

// hear reads all that an agent prints in a turn, and checks what must hold whatever that is.
func hear(t *testing.T, printed string, yes bool) *recorder {
	r := &recorder{yes: yes}
	turn := &running{listener: r, session: "s", ctx: t.Context(), giveUp: func(cause error) { r.ended = cause }, stall: time.Hour, silence: time.NewTimer(time.Hour), calls: map[string]ToolCall{}}
	defer turn.end()
	a := &agent{lines: bufio.NewScanner(strings.NewReader(printed))}
	a.turn.Store(turn)
	for line, err := a.Recv(); err == nil; line, err = a.Recv() {
		message := gjson.ParseBytes(line)
		choiceOf(message.Get("result"))
		if usage := usageOf(message.Get("result")); !json.Valid(line) || usage.Input < 0 || usage.Output < 0 {
			t.Fatalf("%q was passed on, with %+v", line, usage)
		}
		var asked permissionRequest
		if json.Unmarshal([]byte(message.Get("params").Raw), &asked) != nil {
			continue
		}
		want := asked.option(rejectOnce)
		if yes && asked.option(allowOnce) != "" {
			want = asked.option(allowOnce)
		}
		if got := turn.permit(asked, func(ToolCall) bool { return true }); got != want {
			t.Fatalf("%q was answered with %q, not %q", line, got, want)
		}
	}
	return r
}

func TestOnlyTheSessionsMessagesAreHeard(t *testing.T) {
	if r := hear(t, transcript, true); r.words != "ours" || len(r.asked) != 1 || r.asked[0].Command() != "rm 'a b'" {
		t.Errorf("heard %q, and was asked %+v", r.words, r.asked)
	}
}

func TestAnAnswerWithoutEndIsStopped(t *testing.T) {
	piece := `{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"agent_message_chunk","content":{"text":"` +
		strings.Repeat("x", maxAnswer/256) + `"}}}}` + "\n"
	if r := hear(t, strings.Repeat(piece, 260), false); len(r.words) != maxAnswer || r.ended == nil {
		t.Errorf("heard %d bytes, and ended with %v", len(r.words), r.ended)
	}
}

func TestDamagedMessagesNeverWinAnotherAnswer(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 500 {
		damaged := []byte(transcript)
		for range 1 + random.IntN(4) {
			damaged[random.IntN(len(damaged))] = transcript[random.IntN(len(transcript))]
		}
		hear(t, string(damaged), round%2 == 0)
	}
}

func FuzzRecv(f *testing.F) {
	f.Add(transcript, true)
	f.Add(transcript, false)
	f.Fuzz(func(t *testing.T, printed string, yes bool) { hear(t, printed, yes) })
}

func TestASessionsIDCannotBeAnOptionOrAPath(t *testing.T) {
	for id, want := range map[string]bool{"ses_4Fx": true, "3f9a-77": true, "": false, "--all": false, "..": false, "a/b": false, "*": false, "a\nb": false} {
		if usableID(id) != want {
			t.Errorf("%q is usable: %v", id, !want)
		}
	}
}

func TestErasingOneOfGeminisSessionsLeavesTheOthers(t *testing.T) {
	bin := testenv.NewBin(t)
	ours := bin.Write(".gemini/tmp/agents/chats/session-2027-01-02T10-00-1abc0000.jsonl", "")
	other := bin.Write(".gemini/tmp/agents/chats/session-2027-01-01T10-00-2def0000.jsonl", "")
	testenv.Must(t, eraseGemini(t.Context(), bin.Runner(), "/state/agents", "1abc0000-1111"))
	again := eraseGemini(t.Context(), bin.Runner(), "/state/agents", "1abc0000-1111")
	if _, err := os.Stat(ours); err == nil || again == nil {
		t.Errorf("it is left, or was erased twice: %v", again)
	}
	_, err := os.Stat(other)
	testenv.Must(t, err)
}
