package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"otomo/internal/api"
	"otomo/internal/testenv"
	"otomo/internal/tools"
	"otomo/test/product"
)

var updateTools = flag.Bool("update-tools", false, "rewrite docs/tools.md")

const rewriteTools = "go test ./test/e2e -run ToolReference -update-tools"

func TestTheMCPToolListIsSmallStrictAndKeepsItsParameters(t *testing.T) {
	offered := newMCPDesktop(t, "stdio", statelessMCP).attach("agent", nil).tools()
	list, err := json.Marshal(offered)
	testenv.Must(t, err)
	if t.Log(len(offered), "tools in", len(list), "bytes"); len(list) > 20_000 {
		t.Errorf("the list has %d bytes", len(list))
	}
	lacks(t, string(list), `"anyOf"`, `"oneOf"`, `"$ref"`, `"type":[`)
	if arrays := strings.Count(string(list), `"type":"array"`); strings.Count(string(list), `"items":`) != arrays {
		t.Error("an array has no items")
	}
	// What clients of MCP Server for Omarchy send. A star marks what is required.
	for name, parameters := range map[string]string{
		"search_commands": "query limit include_hidden", "run": "route* args timeout_ms detach", "shell_targets": "target refresh",
		"shell_call": "target* method* args timeout_ms", "screenshot": "target monitor region max_width", "screen_text": "target monitor region lang",
		"desktop_state": "", "clipboard_read": "mime", "clipboard_write": "text*", "system_status": "",
		"notify": "headline* description urgency glyph timeout_ms", "osd": "message icon progress duration_ms", "theme": "action name",
		"background": "action path", "audio": "action level", "brightness": "target value monitor", "media": "action",
		"toggle": "feature* state", "launch": "what* target",
	} {
		i := slices.IndexFunc(offered, func(t *sdk.Tool) bool { return t.Name == "omarchy_"+name })
		if i < 0 {
			t.Fatal(name, "is not offered")
		}
		schema := schemaOf(t, offered[i].InputSchema)
		for parameter := range strings.FieldsSeq(parameters) {
			parameter, required := strings.CutSuffix(parameter, "*")
			if schema.Properties[parameter] == nil || slices.Contains(schema.Required, parameter) != required {
				t.Errorf("%s has lost or changed %s", name, parameter)
			}
		}
		if len(schema.Required) != strings.Count(parameters, "*") {
			t.Errorf("%s requires %q", name, schema.Required)
		}
	}
}

func schemaOf(t *testing.T, parameters any) (schema tools.Schema) {
	encoded, err := json.Marshal(parameters)
	testenv.Must(t, err)
	testenv.Must(t, json.Unmarshal(encoded, &schema))
	return schema
}

func TestTheToolReferenceIsCurrent(t *testing.T) {
	d := newMCPDesktop(t, "stdio", statelessMCP)
	offered := map[string]*sdk.Tool{}
	for _, tool := range d.attach("agent", nil).tools() {
		offered[tool.Name] = tool
	}
	var page strings.Builder
	const path = "../../docs/tools.md"
	const marker = "<!-- The rest is written by `" + rewriteTools + "`. -->\n"
	byHand, _, _ := strings.Cut(read(t, path), marker)
	page.WriteString(byHand + marker)
	all := product.JSON[[]api.Tool](d.Otomo, "tool", "list")
	slices.SortFunc(all, func(a, b api.Tool) int { return strings.Compare(a.Name, b.Name) })
	for _, tool := range all {
		about := tool.Description + "\n\n*Private: not offered over MCP.*"
		if public := offered[tool.Name]; public != nil {
			about = public.Description + "\n\n" + hintsOf(public.Annotations)
		}
		fmt.Fprintf(&page, "\n## %s\n\n%s\n%s", tool.Name, about, parameterTable(schemaOf(t, tool.Parameters)))
	}
	if *updateTools {
		testenv.Must(t, os.WriteFile(path, []byte(page.String()), 0o644))
	}
	if read(t, path) != page.String() {
		t.Error("docs/tools.md is stale; run:", rewriteTools)
	}
}

func hintsOf(a *sdk.ToolAnnotations) string {
	hints := map[string]bool{
		"read-only": a.ReadOnlyHint, "changes things": !a.ReadOnlyHint && !*a.DestructiveHint,
		"destructive": *a.DestructiveHint, "idempotent": a.IdempotentHint, "open-world": *a.OpenWorldHint,
	}
	maps.DeleteFunc(hints, func(_ string, holds bool) bool { return !holds })
	return "*Hints: " + strings.Join(slices.Sorted(maps.Keys(hints)), ", ") + ".*"
}

func parameterTable(schema tools.Schema) string {
	if len(schema.Properties) == 0 {
		return ""
	}
	var table strings.Builder
	table.WriteString("\n| Parameter | Type | Default | Meaning |\n|---|---|---|---|\n")
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		p, label := schema.Properties[name], "`"+name+"`"
		kind, fallback := p.Type, ""
		if slices.Contains(schema.Required, name) {
			label = "**" + label + "**"
		}
		if p.Enum != nil {
			kind = "`" + strings.Join(p.Enum, "`, `") + "`"
		} else if p.Items != nil {
			kind = "list of " + p.Items.Type + "s"
		}
		if p.Default != nil {
			fallback = fmt.Sprintf("`%v`", p.Default)
		}
		fmt.Fprintf(&table, "| %s | %s | %s | %s |\n", label, kind, fallback, strings.ReplaceAll(p.Description, "|", `\|`))
	}
	return table.String()
}
