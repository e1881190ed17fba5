package research

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"otomo/internal/api"
	"otomo/internal/digest/brief"
	"otomo/internal/digest/intake"
	"otomo/internal/sys/text"
)

const (
	maxEvidence     = 4
	maxSignificance = 500
)

// proposals are a model's answer.
type proposals struct {
	Claims, Retire []proposal
}

type proposal struct {
	Key, Statement, Significance, Reason string
	Evidence                             []struct {
		Page  int
		Quote string
	}
}

// accept applies what the pages bear out. A first answer with any fault is refused
// whole. Of a last one the sound part is kept, if there is any.
func (r *run) accept(answer proposals, last bool) error {
	if answer.Claims == nil && answer.Retire == nil {
		return errors.New(`it has no "claims"`)
	}
	var apply []func()
	var faults []error
	check := func(list []proposal, verify func(proposal) (func(), error)) {
		for _, p := range list[:min(len(list), 2*maxChanges)] {
			p.Key = text.Line(strings.ToLower(p.Key), 80)
			if do, err := verify(p); err != nil {
				faults = append(faults, fmt.Errorf("%q: %w", p.Key, err))
			} else {
				apply = append(apply, do)
			}
		}
	}
	check(answer.Claims, r.verifyClaim)
	check(answer.Retire, r.verifyRetirement)
	if faults != nil && (!last || apply == nil) {
		return errors.Join(faults...)
	}
	for _, fault := range faults {
		r.note("left out " + fault.Error())
	}
	for _, do := range apply {
		do()
	}
	return nil
}

// cited returns a proposal's evidence if every quotation is in the page that it names, and whether any is news.
func (r *run) cited(p proposal) (evidence []api.Quotation, news bool, err error) {
	for _, e := range p.Evidence[:min(len(p.Evidence), maxEvidence)] {
		quote := text.Line(e.Quote, maxStatement+1)
		switch {
		case e.Page < 1 || e.Page > len(r.pages):
			return nil, false, fmt.Errorf("there is no page %d", e.Page)
		case !isQuotable(quote):
			return nil, false, fmt.Errorf("a quote must be one sentence or row, of at most %d characters", maxStatement)
		case !r.pages[e.Page-1].says(quote):
			return nil, false, fmt.Errorf("page %d does not say %q", e.Page, text.Cut(quote, 80))
		}
		from := r.pages[e.Page-1]
		evidence, news = append(evidence, from.cite(quote, r.now)), news || from.isNews(quote)
	}
	return evidence, news, nil
}

// supported refuses words that have a name, number or link that neither the evidence nor the user gave.
func (r *run) supported(said string, evidence []api.Quotation, more string) error {
	items := []intake.Item{{Title: r.topic.Name, Body: r.topic.Question + "\n" + more}}
	for _, e := range evidence {
		items = append(items, intake.Item{Title: e.Title, Body: e.Quote})
	}
	return brief.Supported(said, items)
}

func (r *run) verifyClaim(p proposal) (apply func(), err error) {
	c := api.Claim{Key: p.Key, Statement: text.Line(p.Statement, maxStatement), Significance: text.Line(p.Significance, maxSignificance)}
	var news bool
	if c.Evidence, news, err = r.cited(p); err != nil {
		return nil, err
	} else if c.Key == "" || c.Statement == "" || c.Evidence == nil {
		return nil, errors.New("a claim needs a key, a statement and evidence")
	}
	if err := r.supported(c.Statement, c.Evidence, ""); err != nil {
		return nil, err
	}
	if r.supported(c.Significance, c.Evidence, r.statementOf(c.Key)) != nil {
		c.Significance = ""
	}
	return func() {
		i := r.picture.index(c.Key)
		switch {
		case r.picture.knows(c.Statement):
		case i >= 0 && (news || r.withdrawn(r.picture.claims[i])):
			r.picture.put(c, true)
		case i >= 0 || !news && !r.picture.baseline && r.quotedAlready(c): // old evidence in new words
		case r.picture.full():
			r.note("there was no room for " + c.Key)
		default:
			r.picture.put(c, news)
		}
	}, nil
}

func (r *run) statementOf(key string) string {
	if i := r.picture.index(key); i >= 0 {
		return r.picture.claims[i].Statement
	}
	return ""
}

func (r *run) quotedAlready(c api.Claim) bool {
	quote := words(c.Evidence[0].Quote)
	return slices.ContainsFunc(r.picture.claims, func(other api.Claim) bool {
		return slices.ContainsFunc(other.Evidence, func(e api.Quotation) bool {
			return strings.Contains(words(e.Quote), quote) || strings.Contains(quote, words(e.Quote))
		})
	})
}

// withdrawn reports whether every page that a claim cites was read to its end, and no longer has its words.
func (r *run) withdrawn(c api.Claim) bool {
	return !slices.ContainsFunc(c.Evidence, func(e api.Quotation) bool {
		p := r.page(e.URL)
		return p == nil || p.cut || p.says(e.Quote)
	})
}

func (r *run) verifyRetirement(p proposal) (apply func(), err error) {
	i := r.picture.index(p.Key)
	if i < 0 {
		return nil, errors.New("there is no such claim to retire")
	}
	old, reason := r.picture.claims[i], text.Line(p.Reason, maxSignificance)
	grounds, news, err := r.cited(p)
	switch {
	case err != nil:
		return nil, err
	case !news && !r.withdrawn(old): // which is no fault, and no change
		return func() {}, nil
	case !news:
		grounds, reason = old.Evidence, withdrawal
	case reason == "" || r.supported(reason, grounds, old.Statement) != nil:
		reason = grounds[0].Quote
	}
	return func() { r.picture.retire(p.Key, reason, grounds) }, nil
}
