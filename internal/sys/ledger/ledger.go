// Package ledger writes Otomo's files outside its own folders, and records each
// one, so that an install can be repeated, updated and undone exactly.
//
// A caller states what should exist, as a [Set]. [Ledger.Plan] compares that with
// the disk and the record, and [Plan.Apply] acts.
package ledger

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"otomo/internal/sys/text"
)

// A Set is everything that one install keeps in one folder.
type Set struct {
	// Name is the same from one version to the next. With Root, it identifies the set.
	Name string
	// Root is the folder that no write may leave. It may itself be a symlink.
	Root  string
	Items []Item
}

// An Item is our part of one file.
type Item struct {
	// Path is relative to the set's root.
	Path string
	Part Part
}

// A Part is a [File], a [Starter], a [Link], a [Block], a [Flag] or [Entries].
type Part interface {
	// claim returns the record of the part as it ships.
	claim() record
	// put returns the file with the part in it, and updates r.
	put(now content, r *record, force bool) (edit, error)
	// byHand returns what a user must add to a shared file that we may not write.
	byHand() string
}

// An edit is the new content of a file.
type edit struct {
	content
	// kept says what of the user's was left alone.
	kept string
	// lossy reports that something of the user's is replaced.
	lossy bool
}

type kind string

const (
	wholeKind   kind = "whole"
	blockKind   kind = "block"
	flagKind    kind = "flag"
	entriesKind kind = "entries"
)

// A record says what is ours in one file. It holds nothing that the user wrote.
type record struct {
	Set  string `json:"set"`
	Root string `json:"root"`
	Path string `json:"path"`
	Kind kind   `json:"kind"`
	// Ours holds the digests of what we wrote: the file, the block, or each line or entry.
	Ours []string `json:"ours"`
	// Created reports that a shared file was not there before.
	Created bool `json:"created,omitempty"`
	// Displaced is the backup of a file that ours was forced over.
	Displaced string `json:"displaced,omitempty"`
	Starter   bool   `json:"starter,omitempty"`

	Comment  Comment `json:"comment,omitzero"`
	Linewise bool    `json:"linewise,omitempty"`
	// Padding is the line ends that were put before a block.
	Padding string `json:"padding,omitempty"`

	// OwnLine reports that a flag's line was not there before.
	OwnLine bool `json:"own_line,omitempty"`

	// Mark tells our entries, or names our flag.
	Mark string `json:"mark,omitempty"`
	// Lists are the paths of the JSON lists that hold our entries.
	Lists [][]string `json:"lists,omitempty"`
	// Made are the paths of the lists and objects that we added. An empty path is the document.
	Made [][]string `json:"made,omitempty"`
}

func (r *record) file() string { return filepath.Join(r.Root, r.Path) }

func (r *record) in(s Set) bool { return r.Set == s.Name && r.Root == s.Root }

func (r *record) owns(what string) bool { return slices.Contains(r.Ours, text.Hash(what)) }

// take returns the file without our part.
func (r *record) take(now content, force bool) (edit, error) {
	switch {
	case r.Kind == wholeKind:
		return takeWhole(now, r, force)
	case !now.exists():
		return edit{}, nil
	case r.Kind == blockKind:
		return takeBlock(now, r, force)
	case r.Kind == flagKind:
		return takeFlag(now, r), nil
	}
	return takeEntries(now, r, force)
}

// A book is the ledger's file.
type book struct {
	Records []record `json:"records"`
	// Folders are those that we made.
	Folders []string `json:"folders,omitempty"`
	// Writing lists the files of an install that has not finished.
	Writing []string `json:"writing,omitempty"`
}

// A Ledger is the record of one user's installs.
type Ledger struct {
	dir string
}

// New returns the ledger that is kept in dir, with its backups. It does no I/O.
func New(dir string) *Ledger { return &Ledger{dir: dir} }

func (l *Ledger) file() string { return filepath.Join(l.dir, "installed.json") }

func (l *Ledger) read() (b book, err error) {
	data, err := os.ReadFile(l.file())
	if errors.Is(err, fs.ErrNotExist) {
		return b, nil
	} else if err != nil {
		return b, err
	}
	if err := json.Unmarshal(data, &b); err != nil {
		return b, fmt.Errorf("%s is damaged (%w); move it aside, and Otomo will recognise its unchanged files", l.file(), err)
	}
	return b, nil
}

// Installed returns the recorded sets whose name has a prefix, without their items.
func (l *Ledger) Installed(prefix string) (sets []Set, err error) {
	b, err := l.read()
	for _, r := range b.Records {
		if strings.HasPrefix(r.Set, prefix) && !slices.ContainsFunc(sets, r.in) {
			sets = append(sets, Set{Name: r.Set, Root: r.Root})
		}
	}
	return sets, err
}
