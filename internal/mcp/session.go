package mcp

import (
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	cancelled    = "notifications/cancelled"
	toolsChanged = "notifications/tools/list_changed"
	// idSpan keeps apart the ids of different daemons' questions, which all count
	// from 1: a late yes to one daemon must not approve something for the next.
	idSpan = 1_000_000
)

// A session is what a bridge remembers of its client, to outlast a daemon.
type session struct {
	// pending are the client's requests that wait for an answer, listens aside.
	pending map[jsonrpc.ID]*jsonrpc.Request
	// opening is the handshake, once it has succeeded; subscriptions are by URI.
	opening       *jsonrpc.Request
	subscriptions map[string]*jsonrpc.Request
	listens       map[jsonrpc.ID]*listen
	// questions are the daemon's open requests, by the id that the client knows.
	questions map[jsonrpc.ID]bool
	// offset is added to the ids of the current daemon's requests.
	offset int64
	// replayed are the ids of requests that the bridge has sent by itself.
	replayed map[jsonrpc.ID]bool
}

type listen struct {
	*jsonrpc.Request
	acknowledged bool
}

func newSession() session {
	return session{
		pending: map[jsonrpc.ID]*jsonrpc.Request{}, subscriptions: map[string]*jsonrpc.Request{},
		listens: map[jsonrpc.ID]*listen{}, questions: map[jsonrpc.ID]bool{}, replayed: map[jsonrpc.ID]bool{},
	}
}

// outbound notes a client's message, and returns the line for the daemon, if any.
func (s *session) outbound(message jsonrpc.Message, line []byte) []byte {
	request, isRequest := message.(*jsonrpc.Request)
	switch {
	case !isRequest:
		response := message.(*jsonrpc.Response)
		if !s.questions[response.ID] {
			return nil
		}
		delete(s.questions, response.ID)
		response.ID = shift(response.ID, -s.offset)
		return encode(response)
	case request.Method == cancelled:
		id := makeID(params[sdk.CancelledParams](request).RequestID)
		delete(s.pending, id)
		delete(s.listens, id)
	case !request.IsCall():
	case request.Method == "subscriptions/listen":
		s.listens[request.ID] = &listen{Request: request}
	default:
		s.pending[request.ID] = request
	}
	return line
}

// inbound notes the daemon's message, and returns the line for the client, if any.
func (s *session) inbound(message jsonrpc.Message, line []byte) []byte {
	request, isRequest := message.(*jsonrpc.Request)
	switch {
	case !isRequest:
		return s.answered(message.(*jsonrpc.Response), line)
	case request.IsCall():
		request.ID = shift(request.ID, s.offset)
		s.questions[request.ID] = true
		return encode(request)
	case request.Method == cancelled:
		// It withdraws a question, or ends one of the client's listens.
		if id := shift(makeID(params[sdk.CancelledParams](request).RequestID), s.offset); s.questions[id] {
			return s.withdraw(id)
		}
	case request.Method == "notifications/subscriptions/acknowledged":
		ack := params[sdk.SubscriptionsAcknowledgedParams](request)
		l := s.listens[makeID(ack.Meta[sdk.MetaKeySubscriptionID])]
		switch {
		case l == nil:
		case !l.acknowledged:
			l.acknowledged = true
		case ack.Notifications.ToolsListChanged: // a new daemon may have other tools
			return notification(toolsChanged, sdk.ToolListChangedParams{Meta: ack.Meta})
		default:
			return nil
		}
	}
	return line
}

func (s *session) answered(response *jsonrpc.Response, line []byte) []byte {
	if s.replayed[response.ID] {
		return nil
	}
	request := s.pending[response.ID]
	delete(s.pending, response.ID)
	delete(s.listens, response.ID)
	if request == nil || response.Error != nil {
		return line
	}
	switch request.Method {
	case "initialize":
		s.opening = request
	case "resources/subscribe":
		s.subscriptions[params[sdk.SubscribeParams](request).URI] = request
	case "resources/unsubscribe":
		delete(s.subscriptions, params[sdk.UnsubscribeParams](request).URI)
	}
	return line
}

func (s *session) withdraw(question jsonrpc.ID) []byte {
	delete(s.questions, question)
	return notification(cancelled, sdk.CancelledParams{RequestID: question.Raw()})
}

// lost returns the lines that settle all that a daemon has left open. No call
// is repeated, since it may have been carried out.
func (s *session) lost() (lines [][]byte) {
	for id := range s.questions {
		lines = append(lines, s.withdraw(id))
	}
	for _, request := range s.pending {
		lines = append(lines, failed(request, errLost))
	}
	clear(s.pending)
	s.offset += idSpan
	return lines
}

// resume returns what a new daemon must be told, and the client.
func (s *session) resume() (replay []byte, notices [][]byte) {
	say := func(line []byte) { replay = append(append(replay, line...), '\n') }
	repeat := func(request *jsonrpc.Request, name string) {
		id := makeID("otomo-bridge/" + name)
		s.replayed[id] = true
		say(encode(&jsonrpc.Request{ID: id, Method: request.Method, Params: request.Params}))
	}
	if s.opening != nil {
		repeat(s.opening, "initialize")
		say(notification("notifications/initialized", struct{}{}))
		notices = append(notices, notification(toolsChanged, struct{}{}))
	}
	for uri, request := range s.subscriptions {
		repeat(request, uri)
	}
	for _, l := range s.listens {
		say(encode(l.Request))
	}
	return replay, notices
}

// failed answers a request with an error: for a tool call, one that the model gets to read.
func failed(request *jsonrpc.Request, err error) []byte {
	if request.Method != "tools/call" {
		return encode(&jsonrpc.Response{ID: request.ID, Error: &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()}})
	}
	result, _ := json.Marshal(map[string]any{"resultType": "complete", "isError": true, "content": failure(err).Content}) // of text
	return encode(&jsonrpc.Response{ID: request.ID, Result: result})
}

func notification(method string, params any) []byte {
	raw, _ := json.Marshal(params) // of values that came from JSON
	return encode(&jsonrpc.Request{Method: method, Params: raw})
}

func encode(message jsonrpc.Message) []byte {
	line, _ := jsonrpc.EncodeMessage(message) // its parts are JSON already
	return line
}

// params decodes what it can. The daemon answers a malformed request itself.
func params[P any](request *jsonrpc.Request) (p P) {
	_ = json.Unmarshal(request.Params, &p)
	return p
}

// makeID returns the zero ID, which no request has, for a value that is none.
func makeID(value any) jsonrpc.ID {
	id, _ := jsonrpc.MakeID(value)
	return id
}

func shift(id jsonrpc.ID, by int64) jsonrpc.ID {
	if n, ok := id.Raw().(int64); ok {
		return makeID(float64(n + by))
	}
	return id
}
