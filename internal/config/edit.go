package config

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"otomo/internal/sys/atomicfile"
	"otomo/internal/sys/text"
)

// Set gives a dotted key a value, as a person would type it, and leaves the
// rest of the file as it is. It writes nothing unless the result is valid.
func Set(path, key, value string) error {
	current, err := Default().Get(key)
	if err != nil {
		return err
	}
	literal, err := toLiteral(current, value)
	if err != nil {
		return fmt.Errorf("%s must be %s", key, describe(typeOf(strings.Split(key, "."))))
	}
	source, err := read(path)
	if err != nil {
		return err
	}
	edited := put(source, key, literal)
	if _, err := parse(path, edited); err != nil {
		if _, broken := parse(path, source); broken != nil {
			return broken
		}
		if fault, ok := errors.AsType[*Error](err); ok {
			return errors.New(fault.Message) // its line is not in the file
		}
		return err
	}
	return atomicfile.Write(path, edited, 0o600)
}

// Try is [Set] for a value that may prove wrong. revert puts the file back, unless it was saved since.
func Try(path, key, value string) (revert func() error, err error) {
	before, err := os.ReadFile(path)
	if err == nil {
		err = Set(path, key, value)
	}
	if err != nil {
		return nil, err
	}
	tried, err := os.ReadFile(path)
	return func() error {
		if now, err := os.ReadFile(path); err != nil || !bytes.Equal(now, tried) {
			return err
		}
		return atomicfile.Write(path, before, 0o600)
	}, err
}

func toLiteral(current any, value string) (string, error) {
	var typed any = value
	var err error
	switch current.(type) {
	case int:
		typed, err = strconv.Atoi(value)
	case bool:
		typed, err = strconv.ParseBool(value)
	case []string:
		holder := struct{ List []string }{[]string{}}
		err = toml.Unmarshal([]byte("list = "+value), &holder)
		typed = holder.List
	}
	return Literal(typed), err
}

// Literal writes the value of a key as it stands in the file.
func Literal(value any) string {
	if list, ok := value.([]string); ok {
		items := make([]string, len(list))
		for i, item := range list {
			items[i] = Literal(item)
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	// JSON's strings, numbers and booleans are TOML's too.
	encoded, _ := text.JSON(value) // these types always encode
	return string(encoded)
}

func put(source []byte, key, literal string) []byte {
	newline := "\n"
	if bytes.Contains(source, []byte("\r\n")) {
		newline = "\r\n"
	}
	if len(source) > 0 && !bytes.HasSuffix(source, []byte("\n")) {
		source = slices.Concat(source, []byte(newline))
	}
	settings, _ := scan(source) // the caller parses the result
	find := func(name string) int {
		return slices.IndexFunc(settings, func(s setting) bool { return strings.EqualFold(s.name(), name) })
	}
	splice := func(start, end int, s string) []byte { return slices.Concat(source[:start], []byte(s), source[end:]) }
	if i := find(key); i >= 0 {
		return splice(settings[i].start, settings[i].end, " = "+literal)
	}

	dot := strings.LastIndex(key, ".")
	assignment := key[dot+1:] + " = " + literal + newline
	start, end, heading := 0, len(source), -1
	if dot >= 0 {
		if heading = find(key[:dot]); heading < 0 || !settings[heading].table {
			return splice(end, end, newline+"["+key[:dot]+"]"+newline+assignment)
		}
		start = lineAfter(source, settings[heading].end)
	}
	if next := slices.IndexFunc(settings[heading+1:], func(s setting) bool { return s.table }); next >= 0 {
		end = settings[heading+1+next].start
	}
	// Under the template's commented example, if that is still there.
	if example := bytes.Index(source[start:end], []byte("# "+key[dot+1:]+" =")); example >= 0 {
		start = lineAfter(source, start+example)
	}
	return splice(start, start, assignment)
}

func lineAfter(source []byte, offset int) int {
	return offset + bytes.IndexByte(source[offset:], '\n') + 1
}
