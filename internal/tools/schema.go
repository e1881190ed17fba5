package tools

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"otomo/internal/sys/text"
)

// A Schema is JSON Schema in the small subset that every client accepts: one
// type per value, items on every array, and no references.
type Schema struct {
	Type        string             `json:"type"`
	Description string             `json:"description,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Default     any                `json:"default,omitempty"`
	Items       *Schema            `json:"items,omitempty"`
	Properties  map[string]*Schema `json:"properties,omitzero"`
	Required    []string           `json:"required,omitempty"`

	rare bool
	// raw stands for the whole of a schema that another program wrote.
	raw json.RawMessage
}

// Brief returns an object's schema without its rare parameters, and without a
// default that is only the first of the choices.
func (s *Schema) Brief() *Schema {
	brief := *s
	brief.Properties = map[string]*Schema{}
	for name, whole := range s.Properties {
		p := *whole
		if len(p.Enum) > 0 && p.Default == p.Enum[0] {
			p.Default = nil
		}
		if !p.rare {
			brief.Properties[name] = &p
		}
	}
	return &brief
}

// JSON encodes the schema.
func (s *Schema) JSON() json.RawMessage {
	if s.raw != nil {
		return s.raw
	}
	encoded, _ := encode(s) // of strings and numbers only
	return encoded
}

func schemaOf(t reflect.Type) *Schema {
	switch t.Kind() {
	case reflect.String:
		return &Schema{Type: "string"}
	case reflect.Bool:
		return &Schema{Type: "boolean"}
	case reflect.Int, reflect.Int64:
		return &Schema{Type: "integer"}
	case reflect.Slice:
		return &Schema{Type: "array", Items: schemaOf(t.Elem())}
	case reflect.Pointer:
		return schemaOf(t.Elem())
	case reflect.Struct:
		object := &Schema{Type: "object", Properties: map[string]*Schema{}}
		for _, field := range reflect.VisibleFields(t) {
			if !field.Anonymous {
				object.addProperty(field)
			}
		}
		return object
	}
	panic("tools: no schema for " + t.String())
}

func (s *Schema) addProperty(field reflect.StructField) {
	name, option, _ := strings.Cut(field.Tag.Get("json"), ",")
	p := schemaOf(field.Type)
	p.Description, p.rare = field.Tag.Get("desc"), field.Tag.Get("rare") == "true"
	if values := field.Tag.Get("enum"); values != "" {
		p.Enum = strings.Split(values, ",")
	}
	if value, ok := field.Tag.Lookup("default"); ok {
		if p.Default, ok = p.convert(value); !ok {
			panic("tools: bad default for " + name)
		}
	}
	if option == "" {
		s.Required = append(s.Required, name)
	}
	s.Properties[name] = p
}

// Decode checks arguments against an object's schema, fills in its defaults,
// and stores them in params.
func (s *Schema) Decode(raw json.RawMessage, params any) error {
	var args map[string]any
	if len(bytes.TrimSpace(raw)) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.UseNumber()
		if err := decoder.Decode(&args); err != nil || !json.Valid(raw) {
			return fmt.Errorf("the arguments must be one JSON object, not %s", text.Line(string(raw), 80))
		}
	}
	checked := map[string]any{}
	names := slices.Sorted(maps.Keys(s.Properties))
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if s.Properties[name] == nil {
			return withNearMisses(fmt.Sprintf("there is no parameter %q", text.Cut(name, 80)), name, names)
		}
	}
	for _, name := range names {
		p, value, required := s.Properties[name], args[name], slices.Contains(s.Required, name)
		switch {
		case value == nil && required:
			return &Error{Message: name + " is required", Fields: map[string]any{"required": s.Required}}
		case value == nil || value == "" && !required:
			checked[name] = p.Default
			continue
		}
		converted, ok := p.convert(value)
		if !ok && p.Enum != nil {
			given := text.Cut(fmt.Sprint(value), 80)
			e := withNearMisses(fmt.Sprintf("%s cannot be %q", name, given), given, p.Enum)
			if required { // where clients of MCP Server for Omarchy look
				e.Fields["known"] = p.Enum
			}
			return e
		} else if !ok {
			return fmt.Errorf("%s must be %s", name, map[string]string{
				"string": "a string", "boolean": "true or false", "integer": "a whole number", "array": "an array of strings",
			}[p.Type])
		}
		checked[name] = converted
	}
	canonical, err := json.Marshal(checked)
	if err != nil {
		return err
	}
	return json.Unmarshal(canonical, params)
}

func withNearMisses(message, given string, accepts []string) *Error {
	e := &Error{Message: message, Fields: map[string]any{"accepts": accepts}}
	if near := text.Nearest(given, accepts); len(near) > 0 {
		e.Fields["did_you_mean"] = near
	}
	return e
}

// convert gives a value the schema's type where only one meaning is possible:
// models write 3 for "3", and "true" for true.
func (s *Schema) convert(value any) (any, bool) {
	if items, ok := value.([]any); ok {
		if s.Items == nil {
			return nil, false
		}
		for i := range items {
			if items[i], ok = s.Items.convert(items[i]); !ok {
				return nil, false
			}
		}
		return items, true
	}
	if _, isObject := value.(map[string]any); isObject || value == nil {
		return nil, false
	}
	scalar := fmt.Sprint(value)
	switch s.Type {
	case "boolean":
		return scalar == "true", scalar == "true" || scalar == "false"
	case "integer":
		n, err := strconv.Atoi(strings.TrimSuffix(scalar, ".0"))
		return n, err == nil
	case "string":
		if s.Enum == nil {
			return scalar, true
		}
		if i := slices.IndexFunc(s.Enum, func(e string) bool { return strings.EqualFold(e, scalar) }); i >= 0 {
			return s.Enum[i], true
		}
	}
	return nil, false
}
