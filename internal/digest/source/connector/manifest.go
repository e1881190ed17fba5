// Package connector runs the digest sources that users add. A connector is a
// program that is trusted with nothing: it runs in a sandbox, and asks the
// daemon to make its requests. skill.md is the reference for its authors.
package connector

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"otomo/internal/api"
	"otomo/internal/digest/source"
	"otomo/internal/digest/source/document"
	"otomo/internal/sys/text"
)

const (
	manifestFile = "connector.json"
	protocol     = 1
	maxManifest  = 64 << 10
	// maxListed bounds each of hosts, categories and fields.
	maxListed = 16
)

type manifest struct {
	Protocol     int        `json:"protocol"`
	ID           string     `json:"id"`
	Name         string     `json:"name"`
	Description  string     `json:"description"`
	Run          string     `json:"run"`
	Test         string     `json:"test"`
	EveryMinutes int        `json:"every_minutes"`
	Hosts        []string   `json:"hosts"`
	Categories   []category `json:"categories"`
	Fields       []field    `json:"fields"`
}

type category struct {
	ID          string `json:"id"`
	Label       string `json:"label"`
	Description string `json:"description"`
	Off         bool   `json:"off"`
}

type field struct {
	ID       string `json:"id"`
	Label    string `json:"label"`
	Help     string `json:"help"`
	Secret   bool   `json:"secret"`
	Optional bool   `json:"optional"`
	Host     bool   `json:"host"`
}

// decode reads one JSON value. A key that is not known is a slip, and an error.
func decode(data []byte, into any) error {
	if !utf8.Valid(data) {
		return errors.New("it is not UTF-8")
	}
	d := json.NewDecoder(bytes.NewReader(data))
	d.DisallowUnknownFields()
	if err := d.Decode(into); err != nil {
		return reword(err, data)
	} else if _, err := d.Token(); !errors.Is(err, io.EOF) {
		return errors.New("there is more after the first value")
	}
	return nil
}

// reword puts an error of the decoder's in the terms of JSON, for an author who knows no Go.
func reword(err error, data []byte) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		want := map[reflect.Kind]string{reflect.String: "a string", reflect.Int: "a whole number", reflect.Bool: "true or false", reflect.Slice: "an array"}[wrong.Type.Kind()]
		return fmt.Errorf("%s has a JSON %s where %s belongs", cmp.Or(wrong.Field, "it"), wrong.Value, cmp.Or(want, "an object"))
	} else if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: %w", 1+bytes.Count(data[:min(int(syntax.Offset), len(data))], []byte("\n")), err)
	} else if _, ok := errors.AsType[*time.ParseError](err); ok || strings.HasPrefix(err.Error(), "Time.") {
		return errors.New(`a time must be a string in RFC 3339 with a zone, such as "2027-03-22T09:00:00Z"`)
	}
	return errors.New(strings.TrimPrefix(err.Error(), "json: "))
}

func readJSON(dir, name string, limit int64, into any) error {
	path := filepath.Join(dir, name)
	if info, err := os.Stat(path); err != nil {
		return fmt.Errorf("the package has no %s", name)
	} else if info.Size() > limit {
		return fmt.Errorf("%s is larger than %d KiB", name, limit>>10)
	}
	data, err := os.ReadFile(path)
	if err == nil {
		err = decode(document.UTF8(data, ""), into)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func readManifest(dir string) (manifest, error) {
	m := manifest{EveryMinutes: 15}
	if err := readJSON(dir, manifestFile, maxManifest, &m); err != nil {
		return m, err
	}
	if problems := m.problems(dir); len(problems) > 0 {
		return m, fmt.Errorf("%s: %s", manifestFile, strings.Join(problems, "; "))
	}
	return m, nil
}

// problems lists all that is wrong at once, which saves an author some rounds.
func (m manifest) problems(dir string) (problems []string) {
	need := func(holds bool, format string, args ...any) {
		if !holds {
			problems = append(problems, fmt.Sprintf(format, args...))
		}
	}
	words := func(key, value string, least, most int) {
		need(len(value) >= least && value == text.Line(value, most), "%s must be one line of %d to %d characters", key, least, most)
	}
	var ids []string
	id := func(kind, value string) {
		need(isID(value), "the %s %.40q must be up to 32 of a-z, 0-9, - and _, and start with a letter", kind, value)
		need(!slices.Contains(ids, kind+value), "the %s %.40q is there twice", kind, value)
		ids = append(ids, kind+value)
	}
	program := func(key, name string) {
		info, err := os.Stat(filepath.Join(dir, name))
		need(filepath.IsLocal(name) && err == nil && info.Mode().IsRegular() && info.Mode()&0o100 != 0, "%s must name an executable file in the package, not %.60q", key, name)
	}
	if max(len(m.Hosts), len(m.Categories), len(m.Fields)) > maxListed {
		return []string{fmt.Sprintf("hosts, categories and fields may each have %d entries", maxListed)}
	}
	need(m.Protocol == protocol, "protocol must be %d", protocol)
	id("id", m.ID)
	words("name", m.Name, 1, 40)
	words("description", m.Description, 1, 200)
	if program("run", m.Run); m.Test != "" {
		program("test", m.Test)
	}
	need(m.EveryMinutes >= 1 && m.EveryMinutes <= 1440, "every_minutes must be from 1 to 1440")
	for _, host := range m.Hosts {
		need(isHost(host), "the host %.60q must be a name such as api.example.com, in lower case, with no scheme, path or wildcard", host)
	}
	need(len(m.Categories) > 0, "there must be a category")
	for _, c := range m.Categories {
		id("category", c.ID)
		words("a category's label", c.Label, 1, 40)
		words("a category's description", c.Description, 0, 200)
	}
	for _, f := range m.Fields {
		id("field", f.ID)
		words("a field's label", f.Label, 1, 40)
		words("a field's help", f.Help, 0, 200)
		need(!f.Secret || !f.Host, "the field %.40q cannot be both a secret and a host", f.ID)
	}
	return problems
}

const lowerAndDigits = "abcdefghijklmnopqrstuvwxyz0123456789"

func isID(s string) bool {
	return s != "" && len(s) <= 32 && s[0] >= 'a' && strings.Trim(s, lowerAndDigits+"-_") == ""
}

// isHost allows only ASCII, so that the permissions cannot show one host for another.
func isHost(s string) bool {
	host, err := source.Host(s)
	return err == nil && host == s && strings.Contains(s, ".") && strings.Trim(s, lowerAndDigits+"-.:") == ""
}

// hosts returns those that it may call, with the user's values.
func (m manifest) hosts(values map[string]string) []string {
	hosts := slices.Clone(m.Hosts)
	for _, f := range m.Fields {
		if f.Host && values[f.ID] != "" {
			hosts = append(hosts, values[f.ID])
		}
	}
	return hosts
}

func (m manifest) permissions() []string {
	list := []string{"Runs in a sandbox, with none of your files and no network of its own."}
	if len(m.Hosts) > 0 {
		list = append(list, "Otomo makes its requests, over HTTPS, to "+strings.Join(m.Hosts, ", ")+".")
	}
	for _, f := range m.Fields {
		if f.Host {
			list = append(list, "Otomo makes its requests to the host that you give as "+f.Label+".")
		} else if f.Secret {
			list = append(list, "Is given your "+f.Label+", which is kept in the keyring.")
		}
	}
	return list
}

// describe returns the source, less what it takes to run it.
func (m manifest) describe() source.Source {
	s := source.Source{Name: m.ID, Title: m.Name, Description: m.Description, Group: api.CustomSource, Permissions: m.permissions(), Every: time.Duration(m.EveryMinutes) * time.Minute}
	for _, c := range m.Categories {
		s.Categories = append(s.Categories, api.SourceCategory{ID: c.ID, Label: c.Label, Description: c.Description, On: !c.Off})
	}
	for _, f := range m.Fields {
		s.Fields = append(s.Fields, api.SourceField{ID: f.ID, Label: f.Label, Help: f.Help, Secret: f.Secret, Optional: f.Optional, Host: f.Host})
	}
	return s
}
