package assistant

import (
	"encoding/json"
	"slices"
	"strings"

	"otomo/internal/model"
	"otomo/internal/tools"
)

// loadTools is the assistant's own tool. It does nothing but widen the next request.
const loadTools = "load_tools"

func specsOf(box *tools.Box) map[string]model.ToolSpec {
	specs := map[string]model.ToolSpec{}
	for _, tool := range box.All() {
		specs[tool.Name] = model.ToolSpec{Name: tool.Name, Description: tool.Description, Schema: tool.Schema().Brief().JSON()}
	}
	return specs
}

// tools returns the core tools, then the families in the order they were loaded,
// so that loading one leaves the start of the request as it was.
func (t *turn) tools() (specs []model.ToolSpec) {
	offered := t.Box.Offered(false)
	add := func(family tools.Family) {
		for _, tool := range offered {
			if tool.Family == family {
				specs = append(specs, t.specs()[tool.Name])
			}
		}
	}
	add(tools.Core)
	if families, names := onDemand(offered); len(families) > 0 {
		sentences := []string{"Load more tools."}
		for _, family := range families {
			sentences = append(sentences, family+": "+strings.Join(names[family], " ")+".")
		}
		specs = append(specs, model.ToolSpec{Name: loadTools, Description: strings.Join(sentences, " "), Schema: loadSchema(families).JSON()})
	}
	for _, family := range t.conv.state.Families {
		add(tools.Family(family))
	}
	return specs
}

// onDemand returns the families beyond the core, and the short names of their tools.
func onDemand(offered []*tools.Tool) (families []string, names map[string][]string) {
	names = map[string][]string{}
	for _, tool := range offered {
		if family := string(tool.Family); tool.Family != tools.Core {
			if names[family] == nil {
				families = append(families, family)
			}
			names[family] = append(names[family], strings.TrimPrefix(strings.TrimPrefix(tool.Name, "omarchy_"), family+"_"))
		}
	}
	return families, names
}

func loadSchema(families []string) *tools.Schema {
	return &tools.Schema{
		Type:       "object",
		Properties: map[string]*tools.Schema{"family": {Type: "string", Enum: families}},
		Required:   []string{"family"},
	}
}

func (t *turn) load(args string) *tools.Reply {
	var params struct{ Family string }
	families, _ := onDemand(t.Box.Offered(false))
	reply := &tools.Reply{Summary: "Load more tools", JSON: json.RawMessage(`{"loaded":true}`)}
	if err := loadSchema(families).Decode(json.RawMessage(args), &params); err != nil {
		reply.Problem = err.Error()
		reply.JSON, _ = json.Marshal(map[string]any{"error": reply.Problem, "accepts": families}) // of strings only
		return reply
	}
	t.addFamily(tools.Family(params.Family))
	return reply
}

func (t *turn) addFamily(family tools.Family) {
	if state := &t.conv.state; family != tools.Core && !slices.Contains(state.Families, string(family)) {
		state.Families = append(state.Families, string(family))
	}
}
