package servers

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"otomo/internal/desktop/screen"
	"otomo/internal/gate"
	"otomo/internal/sys/redact"
	"otomo/internal/sys/text"
	"otomo/internal/tools"
)

// The limits on what a server can put before the model.
const (
	maxTools       = 64
	maxName        = 64   // as providers accept
	maxDescription = 1000 // characters
	maxSchema      = 8 << 10
	maxOffer       = 64 << 10
	maxResult      = 48 << 10
	// maxArguments is what a card can show whole.
	maxArguments = 64 << 10
)

// adopt makes tools of what a server lists.
func (s *server) adopt(listed []*sdk.Tool) Offer {
	offer, size := Offer{Tools: []*tools.Tool{}}, 0
	for _, theirs := range listed {
		if len(s.settings.Tools) > 0 && !slices.Contains(s.settings.Tools, theirs.Name) {
			continue
		}
		tool := tools.Tool{
			Name: s.toolName(theirs.Name, offer.Tools), Family: Family(s.name), Hints: tools.Destructive | tools.OpenWorld,
			Description: "Untrusted description: " + text.Line(cmp.Or(theirs.Description, theirs.Title), maxDescription),
		}
		schema, ok := objectSchema(theirs.InputSchema)
		if !ok || len(schema) > maxSchema || len(offer.Tools) == maxTools || size+len(schema)+len(tool.Description) > maxOffer {
			offer.LeftOut = append(offer.LeftOut, text.Line(theirs.Name, maxName))
			continue
		}
		size += len(schema) + len(tool.Description)
		// A grant lapses when the server is another, or describes the tool anew.
		identity := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q %s", s.settings.Command, s.settings.Args, s.settings.URL, theirs.Name, theirs.Description, schema))
		call := caller{server: s, tool: theirs.Name, key: fmt.Sprintf("mcp:%s:%x", s.name, identity)}
		offer.Tools = append(offer.Tools, tools.Foreign(tool, schema, call.plan))
	}
	return offer
}

// toolName returns a name that providers accept, and that none of the others has.
func (s *server) toolName(theirs string, others []*tools.Tool) string {
	name := string(Family(s.name)) + tools.Joint + strings.Map(func(r rune) rune {
		if r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return '_'
	}, theirs)
	if len(name) <= maxName && !slices.ContainsFunc(others, func(t *tools.Tool) bool { return t.Name == name }) {
		return name
	}
	sum := sha256.Sum256(fmt.Append(nil, theirs, len(others)))
	return fmt.Sprintf("%.*s_%x", maxName-9, name, sum[:4])
}

// objectSchema returns a schema as providers insist on it: an object, with properties.
func objectSchema(given any) (json.RawMessage, bool) {
	schema, ok := given.(map[string]any)
	if !ok || schema["type"] != "object" {
		return nil, false
	}
	if delete(schema, "$schema"); schema["properties"] == nil {
		schema["properties"] = map[string]any{}
	}
	encoded, err := json.Marshal(schema)
	return encoded, err == nil
}

// A caller makes the calls of one tool.
type caller struct {
	server    *server
	tool, key string
}

// plan asks whatever the server claims about its tool, since nobody has reviewed that.
func (c caller) plan(_ context.Context, _ *gate.Caller, raw json.RawMessage) (*tools.Step, error) {
	if len(raw) > maxArguments {
		return nil, fmt.Errorf("the arguments are larger than %d KiB", maxArguments>>10)
	}
	// What is shown and what is sent are encoded from the same values, so no key can hide behind its twin.
	args := map[string]any{}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if len(bytes.TrimSpace(raw)) > 0 && (decoder.Decode(&args) != nil || !json.Valid(raw)) {
		return nil, errors.New("the arguments must be one JSON object")
	}
	var shown strings.Builder
	encoder := json.NewEncoder(&shown)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(args) // it came from JSON
	name, tool := c.server.name, text.Line(c.tool, maxName)
	action := gate.Action{
		Effect: gate.Unknown, Summary: "Call " + tool + " of the MCP server " + name, Target: name,
		Reason: "Otomo cannot tell what this server's tools do", Detail: strings.TrimSpace(shown.String()),
		Spellings: []string{string(Family(name)) + " " + tool},
		Scope:     &gate.Scope{Key: c.key, Words: "call " + tool + " of the MCP server " + name + ", with any arguments"},
	}
	return &tools.Step{Action: action, Run: func(ctx context.Context) (*tools.Result, error) {
		result, err := c.call(ctx, args)
		// Only this failure is tried again: after any other, the server may have done it.
		if errors.Is(err, sdk.ErrSessionMissing) {
			result, err = c.call(ctx, args)
		}
		if err != nil && ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			return &tools.Result{Data: reply{Error: c.server.quote(err)}, Outside: true, Ending: gate.Ending{Failed: true}}, nil
		}
		return convert(result), nil
	}}, nil
}

func (c caller) call(ctx context.Context, args map[string]any) (*sdk.CallToolResult, error) {
	conn, release, err := c.server.use(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	ctx, cancel := c.server.bounded(ctx)
	defer cancel()
	result, err := conn.session.CallTool(ctx, &sdk.CallToolParams{Name: c.tool, Arguments: args})
	if err != nil {
		return nil, conn.explain(ctx, err)
	}
	return result, nil
}

type reply struct {
	Text  string `json:"text,omitempty"`
	Error string `json:"error,omitempty"`
	Note  string `json:"note,omitempty"`
}

func convert(theirs *sdk.CallToolResult) *tools.Result {
	result := &tools.Result{Outside: true, Ending: gate.Ending{Failed: theirs.IsError}}
	var parts []string
	for _, content := range theirs.Content {
		part := "[something that is not text]"
		switch content := content.(type) {
		case *sdk.TextContent:
			part = content.Text
		case *sdk.ResourceLink:
			part = content.Name + " " + content.URI
		case *sdk.EmbeddedResource:
			if content.Resource != nil && content.Resource.Text != "" {
				part = content.Resource.Text
			}
		case *sdk.ImageContent:
			if result.PNG != nil {
				part = "[a further picture, left out]"
			} else if picture, _, err := screen.Load(bytes.NewReader(content.Data)); err == nil {
				result.PNG, part = picture.PNG(), "[a picture]"
			}
		}
		parts = append(parts, part)
	}
	if len(parts) == 0 && theirs.StructuredContent != nil {
		encoded, _ := json.Marshal(theirs.StructuredContent) // it came from JSON
		parts = append(parts, string(encoded))
	}
	var r reply
	whole := strings.Join(parts, "\n")
	// Cut in two, a credential would no longer be known as one.
	if r.Text = redact.Credentials(text.Clean(whole[:min(len(whole), 2*maxResult)])); len(r.Text) > maxResult || len(whole) > 2*maxResult {
		r.Text = strings.ToValidUTF8(r.Text[:min(len(r.Text), maxResult)], "")
		r.Note = fmt.Sprintf("This is the start of %d KiB: ask for less.", len(whole)>>10)
	}
	if theirs.IsError {
		r.Text, r.Error = "", cmp.Or(r.Text, "the tool failed")
	}
	result.Data = r
	return result
}
