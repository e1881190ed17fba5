package digest

import (
	"context"
	"database/sql"
	"errors"
	"maps"
	"slices"

	"otomo/internal/api"
	"otomo/internal/digest/archive"
	"otomo/internal/digest/brief"
	"otomo/internal/digest/episode"
	"otomo/internal/digest/evidence"
	"otomo/internal/store"
)

// interrupt ends the review under way, which holds a copy of what is about to go. mu is held.
func (s *Service) interrupt() {
	if s.reviewing != nil {
		s.reviewing.cancel(errStale)
	}
}

// choose saves a mode, and in the same step erases what it forbids. mu is held.
func (s *Service) choose(ctx context.Context, c api.PrivacyChange, fed bool) error {
	defer s.touch()
	policy := maps.Clone(s.policy)
	if policy[c.Source] = c.Mode; c.Mode == api.DefaultMode {
		delete(policy, c.Source)
	}
	mode := policy.Mode(c.Source, fed, false)
	if mode != api.AgentMode {
		s.handoffs.Withdraw()
	}
	save := func(tx *sql.Tx) error { return evidence.Choose(tx, c) }
	if evidence.Readable(mode) {
		err := s.deps.DB.Write(ctx, save)
		if err == nil {
			s.policy = policy
		}
		return err
	}
	// Whatever fails below, nothing more of it is stored.
	s.policy = policy
	counted := mode == api.CountMode
	rewritten, err := s.without(ctx, c.Source, counted)
	if err != nil {
		return err
	}
	return s.erase(ctx, &c.Source, func(tx *sql.Tx, _ *state) error {
		err := errors.Join(save(tx), evidence.Erase(tx, c.Source, counted), episode.ForgetSource(tx, c.Source))
		for _, d := range rewritten {
			if len(d.Entries) == 0 {
				err = errors.Join(err, archive.Delete(tx, d.ID))
			} else {
				err = errors.Join(err, archive.Save(tx, d))
			}
		}
		return err
	})
}

// erase makes a change and leaves no trace of what it deleted. With told it also
// erases what alerts and the assistant said of that source, or with "" of any. mu is held.
func (s *Service) erase(ctx context.Context, told *string, apply func(*sql.Tx, *state) error) error {
	s.interrupt()
	s.touch()
	var err error
	if told != nil {
		s.withdraw(ctx, *told)
		err = s.unsay(ctx, *told)
	}
	return errors.Join(err, s.change(ctx, apply), s.memory.Scrub(ctx))
}

func (s *Service) unsay(ctx context.Context, source string) error {
	turns, err := store.All(ctx, s.deps.DB, func(turn *string) []any { return []any{turn} },
		`SELECT DISTINCT turn FROM digest_disclosures WHERE ? IN ('', source)`, source)
	if err != nil || len(turns) == 0 {
		return err
	}
	if err := s.deps.Unsay(ctx, turns); err != nil {
		return err
	}
	_, err = s.deps.DB.ExecContext(ctx, `DELETE FROM digest_disclosures WHERE ? IN ('', source)`, source)
	return err
}

// without returns the digests that tell of a source, as they are with nothing of it.
func (s *Service) without(ctx context.Context, source string, counted bool) (changed []*archive.Digest, err error) {
	all, err := s.archive.List(ctx)
	if err != nil {
		return nil, err
	}
	forbidden := func(c brief.Count) bool { return c.Source == source && !counted }
	for _, d := range all {
		tainted := slices.Contains(d.Sources, source)
		if !tainted && !slices.ContainsFunc(slices.Concat(d.More, d.Counts), forbidden) {
			continue
		}
		d.More, d.Counts = slices.DeleteFunc(d.More, forbidden), slices.DeleteFunc(d.Counts, forbidden)
		if err = s.archive.Fill(ctx, &d); err == nil && tainted {
			err = s.rewrite(ctx, &d, source)
		}
		if err != nil {
			return nil, err
		}
		changed = append(changed, &d)
	}
	return changed, nil
}

// rewrite takes a source out of a digest. A model that had read it may have put it
// anywhere, so the built-in writer writes all such entries again from what is left.
func (s *Service) rewrite(ctx context.Context, d *archive.Digest, source string) error {
	records, err := s.evidence.Get(ctx, d.Evidence())
	if err != nil {
		return err
	}
	_, records = evidence.Split(records, func(r evidence.Record) bool { return r.Source == source })
	t, before := s.templateOr(d.Template), d.Entries
	d.Entries = slices.DeleteFunc(slices.Clone(before), func(e archive.Entry) bool { return slices.Contains(d.SourcesOf(e), source) })
	options := brief.Options{Sections: t.Sections, MaxEntries: brief.MaxEntries}
	if loose := uncited(d, records); len(loose) > 0 {
		place := func(e archive.Entry) int {
			return slices.IndexFunc(before, func(old archive.Entry) bool { return slices.Contains(old.Evidence, e.Evidence[0]) })
		}
		for _, e := range entriesOf(brief.Write(evidence.Items(loose), options), loose, true) {
			old := before[place(e)]
			e.Done, e.Snoozed, e.Feedback = old.Done, old.Snoozed, old.Feedback
			d.Entries = append(d.Entries, e)
		}
		slices.SortStableFunc(d.Entries, func(a, b archive.Entry) int { return place(a) - place(b) })
		sortEntries(d.Entries, t)
		for i := range d.Entries {
			d.Entries[i].ID = 0 // ids keep the order
		}
	}
	d.Title, d.Needs, d.Carried = t.Name, 0, 0
	if len(records) > 0 {
		written := brief.Write(evidence.Items(records), options)
		d.Title, d.Needs = written.Title, written.Needs
	}
	d.Writer, d.Notes = builtIn, []string{"Rewritten after a privacy rule changed."}
	d.Sources = slices.DeleteFunc(d.Sources, func(other string) bool { return other == source })
	return nil
}

// Remove deletes one digest, and the memory of it.
func (s *Service) Remove(ctx context.Context, id int64) error {
	if err := s.lock(ctx); err != nil {
		return err
	}
	defer s.mu.Unlock()
	d, err := s.archive.Get(ctx, id)
	if err != nil {
		return err
	}
	return s.erase(ctx, nil, func(tx *sql.Tx, _ *state) error {
		return errors.Join(archive.Delete(tx, d.ID), episode.ForgetDigest(tx, d.ID))
	})
}
