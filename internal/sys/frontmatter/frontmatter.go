// Package frontmatter parts a Markdown file from the settings at its top.
package frontmatter

import "strings"

// Split returns what stands between the two fence lines that open source, and
// what follows them. Lines end in "\n", and the settings keep their line numbers,
// so that a parser's errors point into the file.
func Split(source, fence string) (settings, body string, ok bool) {
	source = strings.ReplaceAll(strings.TrimPrefix(source, "\ufeff"), "\r\n", "\n")
	start, offset, indent := -1, 0, 0
	for line := range strings.Lines(source) {
		offset += len(line)
		switch at := strings.Index(line, fence); {
		case start < 0 && strings.TrimSpace(line) == "":
		case start < 0 && strings.TrimSpace(line) == fence:
			start, indent = offset, at
		case start < 0:
			return "", "", false
		case strings.TrimSpace(line) == fence && (at <= indent || fence != YAML): // deeper, it is part of a YAML value
			blank := strings.Repeat("\n", strings.Count(source[:start], "\n"))
			return blank + source[start:offset-len(line)], source[offset:], true
		}
	}
	return "", "", false
}

// The fences, by the language between them.
const (
	YAML = "---"
	TOML = "+++"
)
