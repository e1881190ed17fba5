package digest

import (
	"context"
	"database/sql"
	"errors"

	"otomo/internal/digest/archive"
	"otomo/internal/digest/episode"
	"otomo/internal/digest/evidence"
	"otomo/internal/digest/say"
)

// A Kind is a kind of data that the user can delete.
type Kind struct{ Name, Label, Question string }

// The kinds that others keep.
const (
	ResearchKind   = "research"
	ConnectorsKind = "connectors"
)

// Kinds lists them.
func Kinds() []Kind {
	return []Kind{
		{"digests", "Digests", "Delete every digest, and the memory of them?"},
		{"notifications", "Notifications", "Delete the kept notifications, next reviews, memory and the assistant's answers about them? Digests stay, and nothing older is read in again."},
		{"memory", "Memory", "Delete the timeline, memory and calibration?"},
		{"rules", "Attention rules", "Delete every attention rule?"},
		{"templates", "Templates", "Delete your templates, and restore the bundled ones?"},
		{ResearchKind, "Research and its claims", "Delete every research topic, with its claims and pages? Its digests stay."},
		{ConnectorsKind, "Custom connectors", "Delete every custom connector, with its setup and its secrets?"},
		{"all", "Everything", "Delete digests, notifications, memory, attention rules, templates, research and custom connectors? Privacy modes and the setup of built-in sources stay."},
	}
}

// OnErase says how a kind that another keeps is deleted. Call it before [Service.Run].
func (s *Service) OnErase(kind string, erase func(context.Context) error) { s.erasers[kind] = erase }

// FindKind returns the kind with a name.
func FindKind(name string) (Kind, error) {
	var names []string
	for _, k := range Kinds() {
		if names = append(names, k.Name); k.Name == name {
			return k, nil
		}
	}
	return Kind{}, say.OneOf("kind of data", []string{name}, names)
}

// Erase deletes one kind of data.
func (s *Service) Erase(ctx context.Context, kind string) error {
	if _, err := FindKind(kind); err != nil {
		return err
	}
	is := func(name string) bool { return kind == name || kind == "all" }
	var err error
	for name, erase := range s.erasers { // first, or they could report what is about to go
		if is(name) {
			err = errors.Join(err, erase(ctx))
		}
	}
	return errors.Join(err, s.eraseOwn(context.WithoutCancel(ctx), is))
}

func (s *Service) eraseOwn(ctx context.Context, is func(kind string) bool) error {
	if err := s.lock(ctx); err != nil {
		return err
	}
	defer s.mu.Unlock()
	s.handoffs.Withdraw()
	var told *string
	if is("notifications") {
		told = new("")
		clear(s.ignored)
	}
	return s.erase(ctx, told, func(tx *sql.Tx, st *state) (err error) {
		if is("digests") {
			err = errors.Join(archive.DeleteAll(tx), episode.ForgetDigest(tx, 0))
		}
		if is("notifications") {
			st.Cutoff = s.deps.Now()
			err = errors.Join(err, evidence.DeleteAll(tx))
		}
		if is("notifications") || is("memory") {
			err = errors.Join(err, episode.ForgetAll(tx))
		}
		if is("rules") {
			_, failed := tx.Exec(`DELETE FROM digest_rules`)
			err = errors.Join(err, failed)
		}
		if is("templates") {
			err = errors.Join(err, s.deps.Templates.Reset())
		}
		return err
	})
}
