package skills

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"otomo/internal/sys/frontmatter"
	"otomo/internal/sys/text"
)

const (
	maxFile        = 128 << 10
	maxSettings    = 16 << 10
	maxName        = 64
	maxDescription = 1024
)

// A document is what a skill's or an agent's file says.
type document struct {
	name, description, body string
	// hidden keeps a skill from the model until the user names it.
	hidden bool
	// tools is nil where the file names none.
	tools []string
	model string
}

// readText returns a text file of a skill, in UTF-8.
func readText(dir fs.FS, name string) (string, error) {
	// Opening a pipe would wait for ever.
	if info, err := fs.Stat(dir, name); err != nil {
		return "", err
	} else if !info.Mode().IsRegular() {
		return "", errors.New("it is not an ordinary file")
	}
	f, err := dir.Open(name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxFile+1))
	switch {
	case len(content) > maxFile:
		return "", fmt.Errorf("it is larger than %d KiB", maxFile>>10)
	case slices.Contains(content, 0):
		return "", errors.New("it is binary, not text")
	}
	return string(content), err
}

// parse reads a file's text. fallback names it where it does not name itself.
func parse(source, fallback string) (document, error) {
	settings, body, ok := frontmatter.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source), frontmatter.YAML)
	if !ok {
		return document{}, errors.New("it must begin with its name and description between two lines of ---")
	}
	// Text pasted from a page has no-break spaces, which YAML takes for letters.
	fields, err := decode(strings.ReplaceAll(text.Clean(settings), "\u00a0", " "))
	if err != nil {
		return document{}, err
	}
	doc := document{body: strings.TrimSpace(text.Clean(body))}
	for key, into := range map[string]*string{"name": &doc.name, "description": &doc.description, "model": &doc.model} {
		if value, given := fields[key]; given && value.Decode(into) != nil {
			return document{}, fmt.Errorf("line %d: %s must be text; put it in quotes", value.Line, key)
		}
	}
	if value, given := fields["disable-model-invocation"]; given {
		doc.hidden = slices.Contains([]string{"true", "yes", "on"}, strings.ToLower(value.Value))
	}
	if value, given := fields["tools"]; given {
		if doc.tools, err = words(value); err != nil {
			return document{}, err
		}
	}
	doc.name = strings.ToLower(strings.Join(strings.Fields(cmp.Or(doc.name, fallback)), "-"))
	doc.description = text.Line(doc.description, maxDescription)
	switch {
	case doc.name == "" || len(doc.name) > maxName || strings.Trim(doc.name, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "":
		return document{}, fmt.Errorf("its name must be up to %d letters (a to z), digits and hyphens, not %.70q", maxName, doc.name)
	case doc.description == "":
		return document{}, errors.New("it has no description, which says when to use it")
	case doc.body == "":
		return document{}, errors.New("it has no instructions after the second ---")
	}
	return doc, nil
}

// decode returns the settings by their keys, in lower case and with hyphens.
func decode(settings string) (map[string]yaml.Node, error) {
	if len(strings.TrimSpace(settings)) > maxSettings {
		return nil, fmt.Errorf("its settings are longer than %d KiB", maxSettings>>10)
	}
	var written map[string]yaml.Node
	if err := yaml.Unmarshal([]byte(settings), &written); err != nil {
		if written = nil; yaml.Unmarshal([]byte(quoteProse(settings)), &written) != nil {
			return nil, fmt.Errorf("its settings are not YAML: %s", text.Line(strings.TrimPrefix(err.Error(), "yaml: "), 200))
		}
	}
	fields := map[string]yaml.Node{}
	for key, value := range written {
		key = strings.ReplaceAll(strings.ToLower(key), "_", "-")
		if _, twice := fields[key]; twice {
			return nil, fmt.Errorf("%.40s is set twice", key)
		}
		fields[key] = value
	}
	return fields, nil
}

// quoteProse quotes values such as "Use when: ...". They are not YAML, but other
// agents accept them, and so many skills have one.
func quoteProse(settings string) string {
	var b strings.Builder
	for line := range strings.Lines(settings) {
		key, value, _ := strings.Cut(line, ":")
		if value = strings.TrimSpace(value); !strings.ContainsAny(key, " \t#") && strings.Contains(value+" ", ": ") && !strings.ContainsAny(value[:1], `"'{`) {
			line = key + ": " + strconv.Quote(value) + "\n"
		}
		b.WriteString(line)
	}
	return b.String()
}

var toolWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:\([^)]*\)?|[^\s,(])+`) })

// words reads a list, or text with commas or spaces between its items.
func words(value yaml.Node) ([]string, error) {
	list := []string{}
	var line string
	if value.Decode(&line) == nil {
		// "Bash(git grep *)" is one item, or its words would pass for tools.
		return append(list, toolWord().FindAllString(line, -1)...), nil
	}
	if value.Decode(&list) != nil {
		return nil, fmt.Errorf("line %d: tools must be a list, such as [read, grep]", value.Line)
	}
	return list, nil
}
