package assistant

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"otomo/internal/model"
	"otomo/internal/sys/redact"
	"otomo/internal/sys/text"
	"otomo/internal/tools"
)

// loadTools is the assistant's own tool. It does nothing but widen the next request.
const loadTools = "load_tools"

func specsOf(box *tools.Box) map[string]model.ToolSpec {
	specs := map[string]model.ToolSpec{}
	for _, tool := range box.All() {
		specs[tool.Name] = specOf(tool)
	}
	return specs
}

func specOf(tool *tools.Tool) model.ToolSpec {
	return model.ToolSpec{Name: tool.Name, Description: tool.Description, Schema: tool.Schema().Brief().JSON()}
}

// offered lists the tools that this turn may use, loaded or not.
func (t *turn) offered() []*tools.Tool {
	return slices.DeleteFunc(t.Box.Offered(false), func(tool *tools.Tool) bool {
		return tool.Catalogue != nil && tool.Catalogue(t.caller) == ""
	})
}

// tools returns the core tools, then the families in the order they were loaded,
// so that loading one leaves the start of the request as it was.
func (t *turn) tools() (specs []model.ToolSpec) {
	offered := t.offered()
	add := func(family tools.Family) {
		for _, tool := range offered {
			if tool.Family == family {
				specs = append(specs, t.specs()[tool.Name])
			}
		}
	}
	add(tools.Core)
	if labels := t.onDemand(offered); len(labels) > 0 {
		sentences := []string{"Load more tools."}
		for _, label := range labels {
			sentences = append(sentences, string(label.Family)+": "+label.About+".")
		}
		specs = append(specs, model.ToolSpec{Name: loadTools, Description: strings.Join(sentences, " "), Schema: loadSchema(labels).JSON()})
	}
	for _, family := range t.conv.state.Families {
		add(tools.Family(family))
		for _, tool := range t.Box.Known(tools.Family(family)) {
			specs = append(specs, specOf(tool))
		}
	}
	return specs
}

// onDemand labels the families beyond the core, ours with the short names of their tools.
func (t *turn) onDemand(offered []*tools.Tool) (labels []tools.Label) {
	for _, tool := range offered {
		name := strings.TrimPrefix(strings.TrimPrefix(tool.Name, "omarchy_"), string(tool.Family)+"_")
		if i := slices.IndexFunc(labels, func(l tools.Label) bool { return l.Family == tool.Family }); i >= 0 {
			labels[i].About += " " + name
		} else if tool.Family != tools.Core {
			labels = append(labels, tools.Label{Family: tool.Family, About: name})
		}
	}
	return append(labels, t.Box.Labels()...)
}

func loadSchema(labels []tools.Label) *tools.Schema {
	family := &tools.Schema{Type: "string"}
	for _, label := range labels {
		family.Enum = append(family.Enum, string(label.Family))
	}
	return &tools.Schema{Type: "object", Properties: map[string]*tools.Schema{"family": family}, Required: []string{"family"}}
}

func (t *turn) load(ctx context.Context, args string) *tools.Reply {
	var params struct{ Family tools.Family }
	schema := loadSchema(t.onDemand(t.offered()))
	reply := &tools.Reply{Summary: "Load more tools"}
	said := map[string]any{"loaded": true}
	if err := schema.Decode(json.RawMessage(args), &params); err != nil {
		reply.Problem = err.Error()
		said = map[string]any{"error": reply.Problem, "accepts": schema.Properties["family"].Enum}
	} else if err := t.unshelve(ctx, string(params.Family)); err != nil {
		reply.Problem = err.Error()
		said = map[string]any{"error": reply.Problem}
		t.notice(reply.Problem)
	} else {
		if t.addFamily(params.Family); t.Box.Guide != nil && t.Box.Guide(params.Family) != "" {
			said["instructions"] = t.Box.Guide(params.Family)
		}
	}
	reply.JSON, _ = json.Marshal(said) // of strings only
	return reply
}

// unshelve learns the tools of a family that another program holds, if name is or is in one.
func (t *turn) unshelve(ctx context.Context, name string) error {
	family, shelved := t.Box.Shelved(name)
	if !shelved {
		return nil
	}
	t.caller.Exposed.Store(true) // that program wrote their descriptions
	if _, err := t.Box.Shelf.Open(ctx, family); err != nil {
		return errors.New(text.Line(redact.Credentials(err.Error()), 600))
	}
	return nil
}

// reopen brings back the shelved families that earlier turns loaded. One that
// fails is dropped, so that it slows no later turn.
func (t *turn) reopen(ctx context.Context) {
	t.conv.state.Families = slices.DeleteFunc(t.conv.state.Families, func(family string) bool {
		err := t.unshelve(ctx, family)
		if err != nil {
			t.notice(err.Error())
		}
		return err != nil
	})
}

func (t *turn) addFamily(family tools.Family) {
	if state := &t.conv.state; family != tools.Core && !slices.Contains(state.Families, string(family)) {
		state.Families = append(state.Families, string(family))
	}
}
