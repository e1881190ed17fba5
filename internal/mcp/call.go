package mcp

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"otomo/internal/gate"
	"otomo/internal/tools"
)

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
