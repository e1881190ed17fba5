package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"otomo/internal/sys/text"
)

const maxFileSize = 1 << 20

// An Error is a fault in a config file.
type Error struct {
	Path    string
	Line    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("%s, line %d: %s", e.Path, e.Line, e.Message) }

// Load reads the file at path.
func Load(path string) (*Config, error) {
	source, err := read(path)
	if err != nil {
		return nil, err
	}
	return parse(path, source)
}

func read(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	source, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), maxFileSize+1))
	if len(source) > maxFileSize {
		return nil, fmt.Errorf("%s is larger than 1 MiB", path)
	}
	return source, err
}

func parse(path string, source []byte) (*Config, error) {
	// An unknown key is a fault, not a warning: it may be a misspelt deny rule.
	settings, syntaxErr := scan(source)
	seen := map[string]int{}
	for _, s := range settings {
		if problem := s.check(); problem != "" {
			return nil, &Error{path, s.line, problem}
		}
		// The decoder ignores case, so a "Deny" would quietly replace a "deny".
		name := strings.ToLower(s.name())
		if first, twice := seen[name]; twice {
			return nil, &Error{path, s.line, fmt.Sprintf("%s is already set on line %d", name, first)}
		}
		seen[name] = s.line
	}
	c := Default()
	c.Providers = nil
	if err := toml.NewDecoder(bytes.NewReader(source)).DisallowUnknownFields().Decode(c); err != nil {
		fault := &Error{path, 1, strings.TrimPrefix(err.Error(), "toml: ")}
		if at, ok := errors.AsType[*toml.DecodeError](err); ok {
			var column int
			fault.Line, column = at.Position()
			fault.Message = cmp.Or(typographic(source, fault.Line, column), fault.Message)
		}
		if i := slices.IndexFunc(settings, func(s setting) bool { return s.line == fault.Line }); i >= 0 && syntaxErr == nil {
			if want := describe(typeOf(settings[i].key)); want != "" && strings.Contains(fault.Message, "cannot") {
				fault.Message = settings[i].name() + " must be " + want
			}
		}
		return nil, fault
	}
	c.completeProviders()
	if key, problem := c.validate(); problem != "" {
		line := seen[strings.ToLower(key)]
		if table := strings.LastIndex(key, "."); line == 0 && table > 0 {
			line = seen[strings.ToLower(key[:table])]
		}
		return nil, &Error{path, max(line, 1), key + " " + problem}
	}
	return c, nil
}

// typographic names a character that came with text pasted from a page, where the parser names only its first byte.
func typographic(source []byte, line, column int) (problem string) {
	lines := bytes.Split(source, []byte("\n"))
	if line > len(lines) || column > len(lines[line-1]) {
		return ""
	}
	switch r, _ := utf8.DecodeRune(lines[line-1][column-1:]); r {
	case '“', '”', '„', '‘', '’':
		return `has a curly quote; use a straight one: "`
	case '\u00a0', '\u202f', '\u3000':
		return "has a no-break or wide space; use an ordinary one"
	}
	return ""
}

// check says what is wrong with the setting's key.
func (s setting) check() string {
	if typeOf(s.key) != nil {
		return ""
	}
	provider := "NAME"
	if len(s.key) > 1 && (len(s.key) > 2 || s.table) {
		provider = s.key[1]
	}
	known := keys(reflect.TypeFor[Config](), nil, provider, s.table)
	nearest := text.Closest(s.name(), known)
	// A key that is spelt right but stands under the wrong heading is the likelier slip.
	last := strings.ToLower(s.key[len(s.key)-1])
	if i := slices.IndexFunc(known, func(k string) bool { return k == last || strings.HasSuffix(k, "."+last) }); i >= 0 {
		nearest = known[i]
	}
	if !s.table && !strings.Contains(nearest, ".") && len(s.key) > 1 {
		return fmt.Sprintf("unknown key %q; did you mean %q? It goes above the first [heading]", s.name(), nearest)
	}
	return fmt.Sprintf("unknown key %q; did you mean %q?", s.name(), nearest)
}

// Keys lists every key of c that holds a value.
func (c *Config) Keys() (all []string) {
	for name := range c.Providers {
		all = append(all, keys(reflect.TypeFor[Config](), nil, name, false)...)
	}
	all = slices.DeleteFunc(all, func(key string) bool { return strings.HasPrefix(key, "mcp_servers.") })
	for name := range c.MCPServers {
		// Not its env and headers, which may hold its credentials.
		all = append(all, slices.DeleteFunc(keys(reflect.TypeFor[MCPServer](), []string{"mcp_servers", name}, name, false),
			func(key string) bool { return strings.Count(key, ".") > 2 })...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// keys lists the dotted names under t, of tables or of values.
func keys(t reflect.Type, prefix []string, provider string, tables bool) (names []string) {
	switch t.Kind() {
	case reflect.Map:
		return keys(t.Elem(), append(prefix, provider), provider, tables)
	case reflect.Struct:
		if tables && prefix != nil {
			return []string{strings.Join(prefix, ".")}
		}
		for field := range t.Fields() {
			names = append(names, keys(field.Type, append(slices.Clip(prefix), field.Tag.Get("toml")), provider, tables)...)
		}
		return names
	}
	if tables {
		return nil
	}
	return []string{strings.Join(prefix, ".")}
}

// typeOf returns the type at a key, or nil if there is no such key.
func typeOf(key []string) reflect.Type {
	if v := lookUp(reflect.ValueOf(Config{}), key); v.IsValid() {
		return v.Type()
	}
	return nil
}

func lookUp(v reflect.Value, key []string) reflect.Value {
	if len(key) == 0 {
		return v
	}
	switch v.Kind() {
	case reflect.Map:
		entry := v.MapIndex(reflect.ValueOf(key[0]))
		if !entry.IsValid() {
			entry = reflect.Zero(v.Type().Elem())
		}
		return lookUp(entry, key[1:])
	case reflect.Struct:
		for field, value := range v.Fields() {
			if strings.EqualFold(field.Tag.Get("toml"), key[0]) {
				return lookUp(value, key[1:])
			}
		}
	}
	return reflect.Value{}
}

func describe(t reflect.Type) string {
	return map[reflect.Kind]string{
		reflect.String: "text in quotes",
		reflect.Int:    "a whole number",
		reflect.Bool:   "true or false",
		reflect.Slice:  `a list, such as ["one", "two"]`,
	}[t.Kind()]
}

// Get returns the value at a dotted key.
func (c *Config) Get(key string) (any, error) {
	s := setting{key: strings.Split(key, ".")}
	if problem := s.check(); problem != "" {
		return nil, errors.New(problem)
	}
	v := lookUp(reflect.ValueOf(*c), s.key)
	if describe(v.Type()) == "" {
		return nil, fmt.Errorf("%s is a heading; name a key under it", key)
	}
	if list, ok := v.Interface().([]string); ok && list == nil {
		return []string{}, nil
	}
	return v.Interface(), nil
}
