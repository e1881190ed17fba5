package mcp

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"otomo/internal/gate"
	"otomo/internal/tools"
)

// progressInterval is well under the shortest time that a client waits in silence.
const progressInterval = 5 * time.Second

func (s *Server) callTool(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	caller := s.caller(ctx)
	report := startProgress(ctx, req)
	defer report.stop()
	if req.Params.RequestState != "" {
		return s.resume(ctx, caller, req)
	}
	asker := &asker{server: s, waiting: doorOf(ctx).waiting(req), progress: report}
	caller.Approver = asker
	if t := s.Box.Find(req.Params.Name); t == nil || t.Private {
		reply := s.Box.Call(ctx, caller, req.Params.Name, nil, nil)
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: reply.Problem, Data: reply.JSON}
	}
	if s.settings().AskInClient && hasForms(req.ClientCapabilities()) {
		caller.Chooser = asker.choose
		if req.ProtocolVersion() >= statelessRevision {
			return s.begin(ctx, caller, asker, req)
		}
		asker.elicit = req.Session.Elicit
	}
	return s.run(ctx, caller, req.Params), nil
}

// run makes one call, and words its reply for the client.
func (s *Server) run(ctx context.Context, caller *gate.Caller, call *sdk.CallToolParamsRaw) *sdk.CallToolResult {
	reply, err := s.work(ctx, func(ctx context.Context) *tools.Reply {
		return s.Box.Call(ctx, caller, call.Name, call.Arguments, nil)
	})
	if err != nil {
		return failure(err)
	}
	if reply.Undoable {
		s.updated(statusURI)
	}
	if caller.Approver.(*asker).granted {
		s.updated(permissionsURI)
	}
	return resultOf(reply)
}

func resultOf(reply *tools.Reply) *sdk.CallToolResult {
	result := &sdk.CallToolResult{IsError: reply.Problem != ""}
	if reply.PNG != nil {
		result.Content = append(result.Content, &sdk.ImageContent{MIMEType: "image/png", Data: reply.PNG})
	}
	result.Content = append(result.Content, &sdk.TextContent{Text: string(reply.JSON)})
	return result
}

// work runs do in one of the slots, and ends it if its door closes.
func (s *Server) work(ctx context.Context, do func(context.Context) *tools.Reply) (*tools.Reply, error) {
	if _, err := s.hold(); err != nil {
		return nil, err
	}
	defer s.running.Done()
	ctx, end := s.Begin(ctx)
	defer end()
	ctx, cancel := within(ctx, doorOf(ctx).life)
	defer cancel()
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
		return do(ctx), nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// within returns a copy of ctx that also ends when outer does.
func within(ctx, outer context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	if outer.Err() != nil {
		cancel()
	}
	release := context.AfterFunc(outer, cancel)
	return ctx, func() {
		release()
		cancel()
	}
}

// failure is a result in the shape of a tool's own errors, which a model gets to read.
func failure(err error) *sdk.CallToolResult {
	body, _ := json.Marshal(map[string]string{"error": err.Error()}) // of one string
	return &sdk.CallToolResult{IsError: true, Content: []sdk.Content{&sdk.TextContent{Text: string(body)}}}
}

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
