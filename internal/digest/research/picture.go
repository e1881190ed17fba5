package research

import (
	"slices"
	"time"

	"otomo/internal/api"
)

const (
	// maxChanges bounds a baseline, and what one run adds to it.
	maxChanges = 24
	// maxClaims is where the oldest claims make room.
	maxClaims = 200

	withdrawal = "The page no longer says this."
)

// A picture is a topic's claims while a run changes them.
type picture struct {
	now      time.Time
	baseline bool
	// claims are newest first.
	claims []api.Claim
	added  int
	found  []api.Change
}

func (p *picture) index(key string) int {
	return slices.IndexFunc(p.claims, func(c api.Claim) bool { return c.Key == key })
}

// knows reports whether a claim says the same already.
func (p *picture) knows(statement string) bool {
	said := words(statement)
	return slices.ContainsFunc(p.claims, func(c api.Claim) bool { return words(c.Statement) == said })
}

func (p *picture) full() bool { return p.added >= maxChanges }

// put adds a claim, or replaces the one with its key. Only news is a change.
func (p *picture) put(c api.Claim, news bool) {
	change := api.Change{Kind: api.NewClaim}
	if i := p.index(c.Key); i >= 0 && p.claims[i].Since.Equal(p.now) {
		return // the first word on it in a run stands
	} else if i >= 0 {
		change.Kind, change.Before = api.ChangedClaim, p.claims[i].Statement
		p.claims = slices.Delete(p.claims, i, i+1)
	}
	c.Since = p.now
	p.claims = slices.Insert(p.claims, p.added, c)
	p.added++
	p.claims = p.claims[:min(len(p.claims), max(maxClaims, p.added))]
	if change.Claim = c; news && !p.baseline {
		p.found = append(p.found, change)
	}
}

// retire ends a claim from an earlier run, on some grounds.
func (p *picture) retire(key, reason string, grounds []api.Quotation) {
	if i := p.index(key); i >= p.added {
		c := p.claims[i]
		c.Significance, c.Evidence = reason, grounds
		p.claims, p.found = slices.Delete(p.claims, i, i+1), append(p.found, api.Change{Kind: api.RetiredClaim, Claim: c})
	}
}

func (p *picture) changes() []api.Change { return append([]api.Change{}, p.found...) }
