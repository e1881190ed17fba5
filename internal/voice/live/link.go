package live

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	sdk "github.com/openai/openai-go/v3/live"
	"github.com/openai/openai-go/v3/packages/param"

	"otomo/internal/sys/redact"
	"otomo/internal/sys/text"
	"otomo/internal/voice/pcm"
)

const (
	openTimeout = 15 * time.Second
	// closeTimeout is how long the service has to confirm the end, and with it the bill.
	closeTimeout = 3 * time.Second
	// deadAfter is how long a connection may carry nothing. The service sends even its silence.
	deadAfter = 20 * time.Second
)

// The events that matter here. Others are ignored.
const (
	started   = "session.started"
	sound     = "session.output_audio.delta"
	userWords = "session.input_transcript.delta"
	ownWords  = "session.output_transcript.delta"
	delegated = "session.delegation.created"
	usage     = "session.usage.updated"
	closed    = "session.closed"
	rejected  = "error"
)

// An event has the fields of all those. The SDK's own union holds a copy of every
// type of event there is, which is much to build twenty times a second.
type event struct {
	Type       string
	Delta      string
	StartMS    int64 `json:"start_ms"`
	EndMS      int64 `json:"end_ms"`
	Delegation struct{ ID, Target string }
	Usage      struct{ Seconds float64 }
	Reason     string
	Error      struct {
		Message string
		Command string `json:"client_event_id"`
	}
}

func (e event) problem() string { return text.Line(redact.Secrets(e.Error.Message), 300) }

// A link is one paid session.
type link struct {
	conn    *sdk.LiveConnection
	started time.Time
	// events is closed when the connection has ended.
	events chan event
	// billed is the service's latest count. confirmed says that it is the last.
	billed    time.Duration
	confirmed bool

	stopSound context.CancelFunc
	running   sync.WaitGroup
}

// open starts a session and feeds it the microphone, or with none silence.
func open(ctx context.Context, dial func(context.Context) (*sdk.LiveConnection, error), session sdk.SessionConfigParam, microphone <-chan []int16) (*link, error) {
	ctx, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()
	conn, err := dial(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot reach GPT-Live: %w", err)
	}
	streaming, stopSound := context.WithCancel(context.WithoutCancel(ctx))
	l := &link{conn: conn, events: make(chan event), stopSound: stopSound}
	l.running.Go(l.read)
	l.send(sdk.ClientEventParamOfSessionStart(session))
	if err := l.awaitStart(ctx); err != nil {
		l.close()
		return nil, err
	}
	l.started = time.Now()
	l.running.Go(func() { l.stream(streaming, microphone) })
	return l, nil
}

func (l *link) awaitStart(ctx context.Context) error {
	for {
		select {
		case e, open := <-l.events:
			switch {
			case !open || e.Type == closed:
				return errors.New("GPT-Live hung up before the conversation began; try again")
			case e.Type == rejected:
				return fmt.Errorf("GPT-Live refused to start: %s; check [voice.live] in config.toml", e.problem())
			case e.Type == started:
				return nil
			}
		case <-ctx.Done():
			return fmt.Errorf("GPT-Live did not start within %v; try again", openTimeout)
		}
	}
}

func (l *link) read() {
	defer close(l.events)
	for {
		ctx, cancel := context.WithTimeout(context.Background(), deadAfter)
		raw, err := l.conn.RecvRaw(ctx)
		if cancel(); err != nil {
			slog.Debug("the GPT-Live connection ended", "error", err)
			return
		}
		// An event of an unknown type may use a field's name for something else.
		if e := (event{}); json.Unmarshal(raw, &e) == nil {
			l.events <- e
		}
	}
}

// stream keeps the session's clock running: it stands still while no sound arrives.
func (l *link) stream(ctx context.Context, microphone <-chan []int16) {
	var silence <-chan time.Time
	if microphone == nil {
		silence = time.Tick(pcm.FrameTime)
	}
	for {
		var frame []int16
		select {
		case frame = <-microphone:
		case <-silence:
			frame = make([]int16, pcm.Frame)
		case <-ctx.Done():
			return
		}
		l.send(sdk.ClientEventParamOfSessionInputAudioAppend(base64.StdEncoding.EncodeToString(pcm.Encode(nil, frame))))
	}
}

// send takes no context, since cancelling a write breaks the connection and it
// could then not be closed cleanly. A failure shows as the end of the events.
func (l *link) send(e sdk.ClientEventUnionParam) {
	ctx, cancel := context.WithTimeout(context.Background(), deadAfter)
	defer cancel()
	if err := l.conn.Send(ctx, e); err != nil {
		slog.Debug("cannot send to GPT-Live", "error", err)
	}
}

// instruct gives a trusted order, so content must hold no outside text.
func (l *link) instruct(content string) {
	l.send(sdk.ClientEventUnionParam{OfSessionInstructionsAppend: &sdk.InstructionsAppendEventParam{Content: content, DelegationID: about("")}})
}

// inform tells a fact that is not to be spoken.
func (l *link) inform(delegation, content string) {
	l.send(sdk.ClientEventUnionParam{OfSessionThinkingAppend: &sdk.ThinkingAppendEventParam{Content: content, DelegationID: about(delegation)}})
}

// report gives something to say. If that is rejected, the error names the command.
func (l *link) report(delegation, command, content string) {
	l.send(sdk.ClientEventUnionParam{OfSessionCommentaryAppend: &sdk.CommentaryAppendEventParam{
		Content: content, DelegationID: about(delegation), EventID: param.NewOpt(command),
	}})
}

// about names a delegation. For none the service needs null, and refuses "".
func about(delegation string) param.Opt[string] {
	if delegation == "" {
		return param.Null[string]()
	}
	return param.NewOpt(delegation)
}

// meter notes what an event says about the bill.
func (l *link) meter(e event) {
	if e.Type == usage || e.Type == closed {
		l.billed, l.confirmed = time.Duration(e.Usage.Seconds*float64(time.Second)), l.confirmed || e.Type == closed
	}
}

// used is the service's final count, and until there is one our own.
func (l *link) used() time.Duration {
	if l.confirmed || l.started.IsZero() {
		return l.billed
	}
	return max(l.billed, time.Since(l.started))
}

// close ends the session and returns how long it was billed. Whatever else
// arrives meanwhile is too late, and is dropped.
func (l *link) close() time.Duration {
	l.stopSound()
	deadline := time.AfterFunc(closeTimeout, l.conn.Abort)
	defer deadline.Stop()
	if l.confirmed {
		l.conn.Close()
	} else {
		l.send(sdk.ClientEventUnionParam{OfSessionClose: &sdk.SessionCloseEventParam{}})
	}
	for e := range l.events {
		if l.meter(e); e.Type == closed {
			l.conn.Close()
		}
	}
	l.conn.Abort()
	l.running.Wait()
	slog.Info("closed a GPT-Live session", "seconds", int(l.used().Seconds()), "confirmed", l.confirmed)
	return l.used()
}
