package mcp

import (
	"context"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// progressInterval is well under the shortest time that a client waits in silence.
const progressInterval = 5 * time.Second

// progress tells a client that a slow call is alive. It is nil if the client did not ask.
type progress struct {
	send func(count int, message string)

	mu      sync.Mutex
	timer   *time.Timer // nil once stopped
	count   int
	message string
}

const stillWorking = "Working"

func startProgress(ctx context.Context, req *sdk.CallToolRequest) *progress {
	token := req.Params.GetProgressToken()
	if token == nil {
		return nil
	}
	p := &progress{message: stillWorking, send: func(count int, message string) {
		// A client that has left ends the call by itself.
		_ = req.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: float64(count), Message: message})
	}}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer = time.AfterFunc(progressInterval, func() { p.say("") })
	return p
}

// say sends a message now, and again at intervals. An empty one repeats the last.
func (p *progress) say(message string) {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer == nil {
		return
	}
	if p.count++; message != "" {
		p.message = message
	}
	p.send(p.count, p.message)
	p.timer.Reset(progressInterval)
}

func (p *progress) stop() {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer.Stop()
	p.timer = nil
}
