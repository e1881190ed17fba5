package ledger

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"otomo/internal/sys/text"
)

// A document is JSON text that is edited in place, so that every byte we did
// not add stays as it is, and drop exactly undoes add.
type document string

// A node is where a value lies in a document.
type node struct {
	key string
	// lead is the offset of its key, if it has one, and else its start.
	lead, start, end int
}

func (d document) check() error {
	if err := checkText(string(d)); err != nil {
		return err
	}
	body := strings.TrimPrefix(string(d), bom)
	var object map[string]json.RawMessage
	err := json.Unmarshal([]byte(body), &object)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d is not valid JSON (%w); mend it", 1+strings.Count(body[:syntax.Offset], "\n"), err)
	} else if err != nil || object == nil {
		return errors.New("it is not a JSON object; mend it")
	}
	return nil
}

func (d document) text(n node) string { return string(d[n.start:n.end]) }

// children lists what an object or a list holds. The document must be valid.
func (d document) children(parent node) (nodes []node) {
	decoder := json.NewDecoder(strings.NewReader(d.text(parent)))
	offset := func() int { return parent.start + int(decoder.InputOffset()) }
	opener, _ := decoder.Token()
	for decoder.More() {
		n := node{lead: len(d) - len(strings.TrimLeft(string(d[offset():]), ", \t\r\n"))}
		if opener == json.Delim('{') {
			key, _ := decoder.Token()
			n.key, _ = key.(string)
		}
		var value json.RawMessage
		_ = decoder.Decode(&value)
		n.start, n.end = offset()-len(value), offset()
		nodes = append(nodes, n)
	}
	return nodes
}

// reach follows a path as far as it goes, and returns that value and the rest of the path.
func (d document) reach(path []string) (n node, rest []string) {
	n = node{start: strings.IndexByte(string(d), '{'), end: strings.LastIndexByte(string(d), '}') + 1}
	for rest = path; len(rest) > 0 && d[n.start] == '{'; rest = rest[1:] {
		children := d.children(n)
		slices.Reverse(children) // of two equal keys, readers take the last
		i := slices.IndexFunc(children, func(child node) bool { return child.key == rest[0] })
		if i < 0 {
			break
		}
		n = children[i]
	}
	return n, rest
}

// indent returns the white space that starts the line of an offset.
func (d document) indent(offset int) string {
	line := string(d[strings.LastIndexByte(string(d[:offset]), '\n')+1 : offset])
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// layout writes a value as the document would at an indentation.
func (d document) layout(value, indent string) string {
	var out bytes.Buffer
	_ = json.Indent(&out, []byte(value), indent, d.step()) // we encoded it
	return strings.ReplaceAll(out.String(), "\n", lineEnd(string(d)))
}

func (d document) step() string {
	root, _ := d.reach(nil)
	return cmp.Or(d.indent(len(d)-len(strings.TrimLeft(string(d[root.start+1:]), " \t\r\n"))), "  ")
}

// add appends a value to a list, or with a label such as `"key": ` to an object.
func (d document) add(parent node, label, value string) document {
	eol, outer := lineEnd(string(d)), d.indent(parent.start)
	children := d.children(parent)
	if len(children) == 0 {
		inner := outer + d.step()
		return d[:parent.start+1] + document(eol+inner+label+d.layout(value, inner)+eol+outer) + d[parent.start+1:]
	}
	last := children[len(children)-1]
	inner := d.indent(last.lead)
	return d[:last.end] + document(","+eol+inner+label+d.layout(value, inner)) + d[last.end:]
}

func (d document) replace(n node, value string) document {
	return d[:n.start] + document(d.layout(value, d.indent(n.start))) + d[n.end:]
}

// drop removes one of a parent's children.
func (d document) drop(parent, child node) document {
	children := d.children(parent)
	switch i := slices.Index(children, child); {
	case i > 0:
		return d[:children[i-1].end] + d[child.end:]
	case len(children) > 1:
		return d[:child.lead] + d[children[1].lead:]
	}
	return d[:parent.start+1] + document(strings.TrimPrefix(string(d[child.end:]), lineEnd(string(d))+d.indent(parent.start)))
}

func encode(value any) string {
	encoded, err := text.JSON(value)
	if err != nil {
		panic(err) // only a programmer can pass what JSON cannot hold
	}
	return string(encoded)
}

// canonical returns the same text for a value however a client has rewritten it.
func canonical(text string) string {
	var value any
	_ = json.Unmarshal([]byte(text), &value) // it is part of a checked document
	return encode(value)
}
