package research

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"otomo/internal/api"
	"otomo/internal/sys/text"
)

// A reworded passage has at least this likeness to the one that it replaces.
const alike = 0.5

// A candidate is a passage that could become a claim.
type candidate struct {
	page  *source
	text  string
	terms terms
	// score counts the question's terms in it.
	score int
}

// compare is the reader that needs no model. Its claims are the pages' own
// sentences, and a change is a sentence that came, went or was reworded.
func (r *run) compare() {
	asked := termsOf(r.topic.Name + " " + r.topic.Question)
	var all []candidate
	for _, p := range r.pages {
		if p.words != p.wordsBefore {
			all = append(all, relevant(p, r.revise(p, arrivals(p, asked)), asked)...)
		}
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	for i, c := range all {
		if r.picture.full() {
			r.note(text.Count(len(all)-i, "passage") + " further from the question found no room")
			break
		} else if !r.picture.knows(c.text) {
			r.picture.put(r.quoted(keyOf(c.text), c), !c.page.stale)
		}
	}
}

func keyOf(passage string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(words(passage)))) }

func (r *run) quoted(key string, c candidate) api.Claim {
	return api.Claim{Key: key, Statement: c.text, Evidence: []api.Quotation{c.page.cite(c.text, r.now)}}
}

// arrivals returns the passages that a page did not have before.
func arrivals(p *source, asked terms) (all []candidate) {
	had := map[string]bool{}
	for _, passage := range passages(p.before) {
		had[words(passage)] = true
	}
	for _, passage := range passages(p.text) {
		if said := words(passage); !had[said] && !ticks(passage) {
			t := termsOf(passage)
			all, had[said] = append(all, candidate{p, passage, t, asked.shared(t)}), true
		}
	}
	return all
}

// revise settles the claims whose words have left a page, and returns the arrivals that replace none.
func (r *run) revise(p *source, arrived []candidate) []candidate {
	type loss struct {
		claim api.Claim
		quote string
	}
	var lost []loss
	// Where the last claim that stays was, and is.
	keptBefore, keptNow := -1, -1
	for _, c := range r.picture.claims {
		if i := slices.IndexFunc(c.Evidence, func(e api.Quotation) bool { return e.URL == p.address }); i < 0 {
			continue
		} else if quote := c.Evidence[i].Quote; p.says(quote) && !extended(quote, arrived) {
			keptBefore, keptNow = max(keptBefore, strings.Index(p.wordsBefore, words(quote))), max(keptNow, strings.Index(p.words, words(quote)))
		} else if strings.Contains(p.wordsBefore, words(quote)) {
			lost = append(lost, loss{c, quote})
		}
	}
	lost = slices.DeleteFunc(lost, func(l loss) bool {
		i := successor(l.quote, arrived)
		if i >= 0 {
			r.picture.put(r.quoted(l.claim.Key, arrived[i]), true)
			arrived = slices.Delete(arrived, i, i+1)
		}
		return i >= 0
	})
	// What new items at the top of a list push off its end is not withdrawn.
	grewAbove := len(arrived) > 0 && (keptNow < 0 || strings.Index(p.words, words(arrived[0].text)) < keptNow)
	for _, l := range lost {
		pushedOff := (grewAbove || p.cut) && strings.Index(p.wordsBefore, words(l.quote)) > keptBefore
		if !pushedOff && !p.says(l.quote) && len(l.claim.Evidence) == 1 {
			r.picture.retire(l.claim.Key, withdrawal, l.claim.Evidence)
		}
	}
	return arrived
}

// extended reports whether a quotation has become part of a longer sentence, which may turn its sense.
func extended(quote string, arrived []candidate) bool {
	said := words(quote)
	return slices.ContainsFunc(arrived, func(c candidate) bool { return strings.Contains(words(c.text), said) })
}

// successor returns the index of the arrival that rewords a passage, or -1.
func successor(passage string, arrived []candidate) int {
	old, best, most := termsOf(passage), -1, alike
	for i, c := range arrived {
		if likeness := old.likeness(c.terms); likeness > most || likeness == most && best < 0 {
			best, most = i, likeness
		}
	}
	return best
}

// relevant keeps everything from a source that the user chose, and from any
// other page the passages that have most of the question's terms.
func relevant(p *source, arrived []candidate, asked terms) []candidate {
	const perPage, fewestTerms = 2, 4
	if p.preferred {
		return arrived
	}
	arrived = slices.DeleteFunc(arrived, func(c candidate) bool {
		return c.score < min(2, (len(asked)+1)/2) || len(c.terms) < fewestTerms || strings.HasSuffix(c.text, "?")
	})
	slices.SortStableFunc(arrived, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	return arrived[:min(len(arrived), perPage)]
}
