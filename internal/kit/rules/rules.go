// Package rules holds the kit's advice to coding agents: as omp's stream rules,
// and as a list for the other clients.
//
// The omp folder is also the plugin that the repository's marketplace catalogue
// offers. Its otomo.js is a copy of the shim, which `go generate` renews.
package rules

//go:generate go test -run TestThePluginIsCurrent -update

import (
	"embed"
	"strings"
)

//go:embed omp/rules/*.md
var files embed.FS

// A Rule is one Markdown file, with omp's front matter.
type Rule struct {
	File, Source string
}

// All lists the rules.
func All() (rules []Rule) {
	entries, _ := files.ReadDir("omp/rules") // embedded files always read
	for _, entry := range entries {
		source, _ := files.ReadFile("omp/rules/" + entry.Name())
		rules = append(rules, Rule{File: entry.Name(), Source: string(source)})
	}
	return rules
}

// Instructions returns the lines of a brief Markdown text with each rule's description.
func Instructions() []string {
	lines := []string{"## Working rules", "", "The user's and the project's own instructions come first.", ""}
	for _, rule := range All() {
		_, rest, _ := strings.Cut(rule.Source, "\ndescription: ")
		description, _, _ := strings.Cut(rest, "\n")
		lines = append(lines, "- "+description)
	}
	return lines
}
