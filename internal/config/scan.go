package config

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// A setting is a heading or a key where it stands in the file.
type setting struct {
	key   []string // from the top of the file
	table bool     // a [heading]
	line  int
	// start and end enclose a heading's name, or what follows a key: ` = value`.
	start, end int
}

func (s setting) name() string { return strings.Join(s.key, ".") }

// scan lists the settings up to the first syntax error.
func scan(source []byte) ([]setting, error) {
	var (
		p        unstable.Parser
		settings []setting
		table    []string
		line     = 1
		counted  int
	)
	var visit func(n *unstable.Node, prefix []string)
	visit = func(n *unstable.Node, prefix []string) {
		s := setting{key: slices.Clone(prefix), table: n.Kind != unstable.KeyValue}
		for part := n.Key(); part.Next(); {
			raw := part.Node().Raw
			s.key = append(s.key, string(part.Node().Data))
			s.start, s.end = int(raw.Offset), int(raw.Offset+raw.Length)
		}
		line += bytes.Count(source[counted:s.start], []byte("\n"))
		s.line, counted = line, s.start
		if s.table {
			table = s.key
			settings = append(settings, s)
			return
		}
		s.start, s.end = s.end, int(n.Raw.Offset+n.Raw.Length)
		settings = append(settings, s)
		if n.Value().Kind == unstable.InlineTable {
			for child := n.Value().Children(); child.Next(); {
				visit(child.Node(), s.key)
			}
		}
	}
	for p.Reset(source); p.NextExpression(); {
		if n := p.Expression(); n.Kind == unstable.KeyValue {
			visit(n, table)
		} else {
			visit(n, nil)
		}
	}
	return settings, p.Error()
}
