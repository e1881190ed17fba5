package livetest

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"

	"otomo/internal/voice/pcm"
)

const (
	step             = 100 * time.Millisecond
	jitter           = 97 * time.Millisecond
	commentaryDelay  = 850 * time.Millisecond
	instructionDelay = commentaryDelay + 1200*time.Millisecond
	// maxContent is 500 tokens of the densest text.
	maxContent = 500
)

type object = map[string]any

// A frame is sent after its delay. The zero frame cuts the connection.
type frame struct {
	data  []byte
	delay time.Duration
}

type planned struct {
	at  time.Duration
	act func()
}

// A session's state is guarded by its Server's lock.
type session struct {
	*Server
	conn *websocket.Conn
	out  chan frame

	started, ended bool
	sent           int
	// now is the session's clock, and received the sound that drives it.
	now, received time.Duration
	plan          []planned
	// unacknowledged holds the appends that wait for the clock to move.
	unacknowledged []gjson.Result
	delegations    []string
	// speech is the words yet to be said, and speakingUntil the end of the one being said.
	speech        []string
	speakingUntil time.Duration
}

func (n *session) locked(act func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	act()
}

func (n *session) serve() {
	n.locked(func() { n.log.Open++ })
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer n.conn.CloseNow() //nolint:errcheck // the client may have gone first
	go n.write(ctx)
	for {
		_, data, err := n.conn.Read(ctx)
		if err != nil {
			break
		}
		n.locked(func() { n.receive(gjson.ParseBytes(data)) })
	}
	n.locked(func() {
		if n.log.Open--; n.session == n {
			n.session = nil
		}
	})
}

func (n *session) write(ctx context.Context) {
	for {
		select {
		case f := <-n.out:
			select {
			case <-time.After(f.delay):
			case <-ctx.Done():
			}
			if f.data == nil || n.conn.Write(ctx, websocket.MessageText, f.data) != nil {
				_ = n.conn.CloseNow() // the reader then ends too
			}
		case <-ctx.Done():
			return
		}
	}
}

func (n *session) send(event object) {
	n.sent++
	event["event_id"] = fmt.Sprint("event_", n.sent)
	n.sendAfter(0, event)
}

func (n *session) sendAfter(delay time.Duration, event object) {
	if data, _ := json.Marshal(event); !n.faults.Frozen && !n.ended { // of plain values
		n.out <- frame{data, delay}
	}
}

func (n *session) refuse(command gjson.Result, code, message string) {
	n.send(object{"type": "error", "error": object{
		"type": "invalid_request_error", "code": code, "message": message, "client_event_id": command.Get("event_id").Str,
	}})
}

func (n *session) breach(command gjson.Result, message string) {
	n.t.Errorf("livetest: %s: %.300s", message, command.Raw)
	n.refuse(command, "invalid_value", message)
}

func (n *session) receive(command gjson.Result) {
	switch kind := command.Get("type").Str; {
	case n.ended:
	case kind == "session.close":
		n.close()
	case kind == "session.start" && !n.started:
		n.start(command)
	case !n.started:
		n.breach(command, "the session has not started")
	case kind == "session.input_audio.append":
		n.listen(command)
	case kind == "session.instructions.append", kind == "session.thinking.append", kind == "session.commentary.append":
		n.append(strings.Split(kind, ".")[1], command)
	default:
		n.breach(command, "this command is not for client mode")
	}
}

func (n *session) start(command gjson.Result) {
	config := command.Get("session")
	switch format := config.Get("audio.format"); {
	case format.Get("type").Str != "audio/pcm" || format.Get("rate").Int() != pcm.Rate || config.Get("delegation.type").Str != "client":
		n.breach(command, "the session is not 24 kHz PCM in client mode")
	case !strings.HasPrefix(config.Get("model").Str, "gpt-live-"):
		n.refuse(command, "model_not_found", "The model `"+config.Get("model").Str+"` does not exist")
	default:
		n.started, n.session = true, n
		n.log.Sessions++
		n.log.Config = config.Raw
		n.send(object{"type": "session.started", "session": object{"id": "live_1", "status": "active", "expires_at": time.Now().Add(2 * time.Hour).Unix()}})
	}
}

func (n *session) listen(command gjson.Result) {
	data, err := base64.StdEncoding.DecodeString(command.Get("audio").Str)
	if err != nil || len(data) == 0 || len(data)%2 == 1 {
		n.breach(command, "the audio is not whole samples")
	}
	n.log.Heard += pcm.Duration(len(data) / 2)
	for n.received += pcm.Duration(len(data) / 2); n.now+step <= n.received; {
		n.advance()
	}
}

func (n *session) append(kind string, command gjson.Result) {
	content, delegation := command.Get("content").Str, command.Get("delegation_id")
	switch {
	case !delegation.Exists() || delegation.Type != gjson.Null && !slices.Contains(n.delegations, delegation.Str):
		n.breach(command, "delegation_id must be null or a delegation's")
		return
	case content == "" || len(content) > maxContent:
		n.breach(command, "the content must be from 1 to 500 tokens")
		return
	case kind == n.faults.Reject:
		n.refuse(command, "unknown_parameter", "Unknown parameter: 'content'.")
		return
	}
	n.log.Commands = append(n.log.Commands, Command{kind, content, delegation.Str})
	n.unacknowledged = append(n.unacknowledged, command)
	quoted := strings.Split(content, `"`)
	switch {
	case n.faults.Dumb:
	case kind == "commentary":
		n.at(n.now+commentaryDelay, func() { n.say(content) })
	case kind == "instructions" && len(quoted) > 2:
		n.at(n.now+instructionDelay, func() { n.say(quoted[1]) })
	}
}

func (n *session) at(when time.Duration, act func()) { n.plan = append(n.plan, planned{when, act}) }

func (n *session) say(words string) { n.speech = append(n.speech, strings.Fields(words)...) }

// hear returns when the last word is transcribed.
func (n *session) hear(words string) (end time.Duration) {
	end, n.speech = n.now, nil
	for word := range strings.FieldsSeq(words) {
		start := end
		end += WordTime
		n.at(end, func() { n.transcribe("input", word, start) })
	}
	return end
}

func (n *session) transcribe(side, word string, start time.Duration) {
	n.send(object{"type": "session." + side + "_transcript.delta", "delta": " " + word, "start_ms": start.Milliseconds(), "end_ms": (start + WordTime).Milliseconds()})
}

func (n *session) delegate(id string) {
	n.delegations = append(n.delegations, id)
	n.send(object{"type": "session.delegation.created", "offset_ms": n.now.Milliseconds(), "delegation": object{"id": id, "type": "delegation", "target": "client"}})
}

// advance moves the clock by one step.
func (n *session) advance() {
	n.now += step
	for _, command := range n.unacknowledged {
		n.send(object{"type": command.Get("type").Str + "ed", "start_ms": n.now.Milliseconds(), "end_ms": n.now.Milliseconds()})
	}
	n.unacknowledged = nil
	n.plan = slices.DeleteFunc(n.plan, func(p planned) bool {
		if p.at <= n.now {
			p.act()
		}
		return p.at <= n.now
	})
	if len(n.speech) > 0 && n.now >= n.speakingUntil {
		n.transcribe("output", n.speech[0], n.now)
		n.speech, n.speakingUntil = n.speech[1:], n.now+WordTime
	}
	speaking := n.now < n.speakingUntil
	if speaking {
		n.log.Spoke += step
	}
	n.sound(speaking)
	if n.now%(5*time.Second) == 0 {
		n.send(object{"type": "session.usage.updated", "usage": object{"seconds": n.now.Seconds()}})
	}
}

func (n *session) sound(speaking bool) {
	samples := make([]int16, pcm.Count(step))
	for i := 0; speaking && i < len(samples); i++ {
		samples[i] = int16(6000 * math.Sin(2*math.Pi*440*(float64(i)+0.5)/pcm.Rate))
	}
	var late time.Duration
	if n.now%(7*step) == 0 {
		late = jitter
	}
	n.sendAfter(late, object{"type": "session.output_audio.delta", "delta": base64.StdEncoding.EncodeToString(pcm.Encode(nil, samples))})
}

// close first sends what a client must expect to be still on its way.
func (n *session) close() {
	if !n.started {
		n.out <- frame{}
		return
	}
	n.log.Closed++
	n.sound(true)
	n.transcribe("input", "late", n.now)
	n.transcribe("output", "late", n.now)
	n.delegate("late")
	for _, command := range n.unacknowledged {
		n.refuse(command, "session_closed", "The session closed before this was applied.")
	}
	n.end("close_requested")
}

func (n *session) end(reason string) {
	n.send(object{"type": "session.closed", "reason": reason, "session": object{"id": "live_1"}, "usage": object{"seconds": math.Ceil(n.received.Seconds())}})
	n.ended = true
}
