package tools

import (
	"context"
	"encoding/json"
	"strings"

	"otomo/internal/gate"
)

// A Shelf holds families whose tools are known only once another program has been
// asked. Such a tool is Private, and its name is its family's, then [Joint], then its own.
type Shelf interface {
	// Labels lists the families on offer. It does not wait.
	Labels() []Label
	// Open returns a family's tools, asking for them if they are not known yet.
	Open(context.Context, Family) ([]*Tool, error)
	// Known returns what Open has learnt. It does not wait.
	Known(Family) []*Tool
}

// Joint parts the name of a shelved tool from its family's.
const Joint = "__"

// A Label says what a family is for.
type Label struct {
	Family Family
	About  string
}

// Foreign returns a tool for a [Shelf], whose schema another program wrote and checks.
func Foreign(t Tool, schema json.RawMessage, plan func(context.Context, *gate.Caller, json.RawMessage) (*Step, error)) *Tool {
	t.Private, t.plan = true, plan
	t.params = func() *Schema { return &Schema{raw: schema} }
	return &t
}

// Shelved returns the shelf's family that a name is, or that it names a tool of.
func (b *Box) Shelved(name string) (Family, bool) {
	family, _, _ := strings.Cut(name, Joint)
	for _, label := range b.Labels() {
		if string(label.Family) == family {
			return label.Family, true
		}
	}
	return "", false
}

// Labels lists the shelf's families, if there is a shelf.
func (b *Box) Labels() []Label {
	if b.Shelf == nil {
		return nil
	}
	return b.Shelf.Labels()
}

// Known lists the tools of a shelved family that has been opened, but for those switched off.
func (b *Box) Known(family Family) (known []*Tool) {
	if b.Shelf == nil {
		return nil
	}
	for _, t := range b.Shelf.Known(family) {
		if !disabled(b.Config.Current(), t) {
			known = append(known, t)
		}
	}
	return known
}

// unshelve finds a tool of a shelved family.
func (b *Box) unshelve(ctx context.Context, c *gate.Caller, family Family, name string) (*Tool, error) {
	c.Exposed.Store(true) // the near misses, and a failure, are in the other program's words
	all, err := b.Shelf.Open(ctx, family)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, t := range all {
		if names = append(names, t.Name); t.Name == name {
			return t, nil
		}
	}
	return nil, NotFound("tool", name, names)
}
