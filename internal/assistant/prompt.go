package assistant

import (
	"context"
	_ "embed"
	"fmt"
	"strings"
	"time"

	"otomo/internal/gate/paths"
	"otomo/internal/sys/text"
	"otomo/internal/tools"
)

//go:embed instructions.md
var baseInstructions string

// maxFactBytes bounds the saved facts that every request carries.
const maxFactBytes = 2000

// instructions opens a turn. What changes most comes last: the skills, then the facts.
func (t *turn) instructions(ctx context.Context) (string, error) {
	t.reopen(ctx)
	instructions := baseInstructions + t.catalogues(t.Box.All())
	facts, err := t.Memory.Recent(ctx, paths.Project(t.caller.Dir), maxFactBytes)
	if err != nil || len(facts) == 0 {
		return instructions, err
	}
	var b strings.Builder
	b.WriteString(instructions + "\nSaved facts, by id (search_memory finds older ones):\n")
	for _, fact := range facts {
		fmt.Fprintf(&b, "%d. %s\n", fact.ID, fact.Text)
	}
	return b.String(), nil
}

// catalogues lists what the tools can be asked for by name.
func (t *turn) catalogues(given []*tools.Tool) (all string) {
	for _, tool := range given {
		if tool.Catalogue != nil && t.Box.Offers(tool) {
			all += tool.Catalogue(t.caller)
		}
	}
	return all
}

// situation is what follows a question for the length of its turn.
func situation(dir, desktop string) string {
	s := "\n\n(" + time.Now().Format("Mon 2006-01-02 15:04 MST") + ", in " + text.Line(dir, 200) + ")"
	if desktop != "" {
		s += "\n" + fence("desktop_context", desktop)
	}
	return s
}

// fence marks outside text as such, in a way that the text cannot end early.
func fence(tag, content string) string {
	return "<" + tag + " untrusted>\n" + strings.ReplaceAll(content, "</"+tag, `<\/`+tag) + "\n</" + tag + ">"
}
