package digest

import (
	"cmp"
	"context"
	"slices"

	"otomo/internal/digest/archive"
	"otomo/internal/digest/attention"
	"otomo/internal/digest/brief"
	"otomo/internal/digest/episode"
	"otomo/internal/digest/evidence"
	"otomo/internal/digest/template"
)

// compose writes a digest of records. The built-in writer takes whatever the model
// may not read, and whatever it left out that needs the user.
func (r *review) compose(ctx context.Context, t *template.Template, records []evidence.Record) *archive.Digest {
	const leastRoom, maxLeft = 3, 200
	r.doing(writing)
	d := &archive.Digest{Created: r.now, Updated: r.now, Head: archive.Head{Trigger: r.trigger, Template: t.ID, Writer: builtIn}}
	rest, room := records, t.MaxEntries
	var saw []string
	if r.hasAgent(ctx, records) {
		if written, err := r.agent.Write(ctx, t, records); err != nil {
			r.giveUp(err)
		} else {
			d.Title, d.Writer, d.Entries, saw = written.Title, r.agent.Name(), entriesOf(written, records, false), r.agent.Saw()
			skipped, offline := evidence.Split(uncited(d, records), attention.ForModel)
			pressing, _ := pressing(skipped)
			rest, room = slices.Concat(offline, pressing), min(max(room-len(d.Entries), leastRoom), brief.MaxEntries-len(d.Entries))
		}
	}
	if len(rest) > 0 && room > 0 {
		written := brief.Write(evidence.Items(rest), brief.Options{Sections: t.Sections, MaxEntries: room})
		if d.Title == "" {
			d.Title, d.Needs = written.Title, written.Needs
		}
		d.Entries = append(d.Entries, entriesOf(written, rest, true)...)
	}
	sortEntries(d.Entries, t)
	d.Notes, d.Sources = slices.Clone(r.notes), evidence.SourcesOf(records, slices.Concat(saw, r.tainted)...)

	// What needs the user and found no room stays unseen, for the next digest.
	left := uncited(d, records)
	carried, dropped := pressing(left)
	for _, e := range left {
		d.More = addCount(d.More, brief.Count{Source: e.Source, Name: e.Name, N: 1})
	}
	d.Left, d.Carried = evidence.Seqs(slices.Concat(carried, dropped)[:min(len(carried)+len(dropped), maxLeft)]), len(carried)
	r.remember(episode.Evidence, dropped, "Left out.")
	stays := evidence.ByID(carried)
	_, seen := evidence.Split(records, func(e evidence.Record) bool { return stays[e.ID].ID != "" })
	r.seen = append(r.seen, evidence.Seqs(seen)...)
	return d
}

// count adds to a digest the evidence that the review has only counted.
func (r *review) count(d *archive.Digest) {
	for _, t := range r.batch.Overflow {
		d.More, d.Carried = addCount(d.More, t.Count), d.Carried+t.N-len(t.Seqs)
	}
	d.Counts = countsOf(r.batch.Counted)
	for _, t := range slices.Concat(r.batch.Overflow, r.batch.Counted) {
		r.seen = append(r.seen, t.Seqs...)
	}
}

func countsOf(tallies []evidence.Tally) (counts []brief.Count) {
	for _, t := range tallies {
		counts = addCount(counts, t.Count)
	}
	return counts
}

// addCount adds to a list of counts, in which all sources past the first few are one.
func addCount(counts []brief.Count, c brief.Count) []brief.Count {
	const named = 20
	i := slices.IndexFunc(counts, func(known brief.Count) bool { return known.Source == c.Source })
	switch {
	case i >= 0:
		counts[i].N += c.N
		return counts
	case len(counts) >= named && c.Source != "":
		return addCount(counts, brief.Count{Name: "elsewhere", N: c.N})
	}
	return append(counts, c)
}

func uncited(d *archive.Digest, records []evidence.Record) []evidence.Record {
	cited := map[string]bool{}
	for _, id := range d.Evidence() {
		cited[id] = true
	}
	_, rest := evidence.Split(records, func(e evidence.Record) bool { return cited[e.ID] })
	return rest
}

// pressing splits off what needs the user, or calls for a warning.
func pressing(records []evidence.Record) (first, rest []evidence.Record) {
	for _, g := range evidence.Correlate(records) {
		if g.Tier == brief.NeedsYou || g.Warns() {
			first = append(first, g.Records...)
		} else {
			rest = append(rest, g.Records...)
		}
	}
	return first, rest
}

func sortEntries(entries []archive.Entry, t *template.Template) {
	// The section for what reads like phishing is in no template, and goes last.
	place := func(e archive.Entry) int { return slices.Index(append(slices.Clip(t.Sections), e.Section), e.Section) }
	slices.SortStableFunc(entries, func(a, b archive.Entry) int { return place(a) - place(b) })
}

// entriesOf joins a digest's entries with what must outlast their evidence.
func entriesOf(written brief.Digest, records []evidence.Record, quotes bool) (entries []archive.Entry) {
	const maxCited = 20
	index := evidence.ByID(records)
	for _, section := range written.Sections {
		for _, entry := range section.Entries {
			c := archive.Content{Entry: entry, Section: section.Title, From: map[string]bool{}, Quotes: quotes}
			var cited []evidence.Record
			for _, id := range entry.Evidence {
				e := index[id]
				cited, c.From[e.Source], c.Untold, c.Suspect = append(cited, e), e.Fed, c.Untold || e.Untold, c.Suspect || e.Suspect
			}
			group := evidence.Correlate(cited)[0]
			if c.Label, c.Needs = group.Label, group.Tier == brief.NeedsYou; c.Suspect {
				c.Label = c.Headline // which does not repeat its words
			}
			slices.SortFunc(cited, func(a, b evidence.Record) int { return cmp.Compare(b.Seq, a.Seq) })
			for _, e := range cited[:min(len(cited), maxCited)] {
				c.Cited = append(c.Cited, archive.Cited{ID: e.ID, Source: e.Source, Name: e.Name, Time: e.Time, Open: e.Open})
			}
			entries = append(entries, archive.Entry{Content: c})
		}
	}
	return entries
}

// sections cuts entries that are in order into their sections.
func sections(entries []archive.Entry) (runs [][]archive.Entry) {
	for i, e := range entries {
		if i == 0 || e.Section != entries[i-1].Section {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], e)
	}
	return runs
}
