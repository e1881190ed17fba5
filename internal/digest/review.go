package digest

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/desktop/notify"
	"otomo/internal/digest/archive"
	"otomo/internal/digest/attention"
	"otomo/internal/digest/brief"
	"otomo/internal/digest/episode"
	"otomo/internal/digest/evidence"
	"otomo/internal/digest/template"
	"otomo/internal/model"
)

// errStale ends a review whose evidence or model is no longer allowed. It is made again.
var errStale = errors.New("the privacy settings changed")

// A review is one look at the unseen evidence. It works on a copy with mu free,
// and what it decides is saved in one step, or not at all.
type review struct {
	*Service
	cancel    context.CancelCauseFunc
	now       time.Time
	prefs     config.Digest
	trigger   string
	focus     time.Duration
	keys      model.Env
	modelName string
	// overBudget is set when the day's automatic reviews are used up.
	overBudget bool
	batch      evidence.Batch

	// agent is nil until it is needed, and after it has failed.
	agent      *attention.Agent
	triedModel bool
	// notes say what went wrong, and tainted are the sources that they may quote.
	notes, tainted []string
	// demanded is set when there must be a digest, and wanted names its template.
	demanded bool
	wanted   string

	seen      []int64
	holds     []hold
	digests   []*archive.Digest
	episodes  []episode.Episode
	alert     *alert
	news      bool
	postponed bool
}

type hold struct {
	evidence.Watch
	records []evidence.Record
}

// review makes the review that is owed, or the one that the user asked for.
func (s *Service) review(ctx context.Context, asked *api.DigestRequest) (*review, error) {
	if err := s.busy.LockContext(ctx); err != nil {
		return nil, err
	}
	defer s.busy.Unlock()
	r := &review{Service: s}
	ctx, r.cancel = context.WithCancelCause(ctx)
	defer r.end()
	if err := r.begin(ctx, asked); err != nil {
		return nil, err
	}
	err := r.decide(ctx)
	if err == nil {
		err = r.commit(ctx)
	}
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	switch {
	case r.alert != nil:
		s.raise(ctx, *r.alert)
	case r.news && asked == nil && r.prefs.Announce:
		s.announce(ctx, notify.Notification{Summary: "Your digest is ready", Body: tally(r.digests[len(r.digests)-1])})
	}
	return r, nil
}

// tally describes a digest with none of its text.
func tally(d *archive.Digest) string {
	var parts []string
	for _, section := range sections(d.Entries) {
		parts = append(parts, fmt.Sprintf("%s: %d", section[0].Section, len(section)))
	}
	return strings.Join(parts, " · ")
}

func (r *review) begin(ctx context.Context, asked *api.DigestRequest) (err error) {
	if err := r.lock(ctx); err != nil {
		return err
	}
	defer r.mu.Unlock()
	r.now, r.prefs, r.modelName, r.reviewing = r.deps.Now(), r.settings(), r.readingModel(), r
	r.trigger, r.overBudget = r.state.Owed, r.state.Spent >= r.prefs.ReviewsPerDay
	reach := evidence.Settled
	switch {
	case asked != nil:
		reach, r.trigger, r.overBudget, r.keys, r.wanted = evidence.Everything, manualTrigger, false, asked.Keys.Keys, asked.Template
	case r.trigger == dndTrigger:
		reach, r.focus = evidence.Unheld, r.state.Focus
	case r.trigger == dailyTrigger:
		reach = evidence.Unheld
	}
	r.demanded = reach != evidence.Settled
	for what, problem := range r.problems {
		if strings.HasSuffix(what, syncFailed) {
			r.notes = append(r.notes, problem)
		}
	}
	slices.Sort(r.notes)
	r.batch, err = r.evidence.Pending(ctx, r.now, reach)
	return err
}

func (r *review) end() {
	r.cancel(nil)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.reviewing, r.activity = nil, ""
	r.tell()
}

// doing shows what is under way in the activity strip.
func (s *Service) doing(activity string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.activity = activity
	s.tell()
}

func (r *review) commit(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.poked.Raise()
	// An erasure cancels ctx with mu held, so nothing that it erased can come back here.
	return r.change(ctx, func(tx *sql.Tx, st *state) error {
		if r.trigger != manualTrigger {
			r.settle(st)
		}
		for _, h := range r.holds {
			if err := evidence.Hold(tx, h.Watch, h.records); err != nil {
				return err
			}
		}
		for _, d := range r.digests {
			if d.ID != 0 {
				if err := episode.ForgetEntries(tx, d.ID); err != nil {
					return err
				}
			}
			if err := archive.Save(tx, d); err != nil {
				return err
			}
			for _, e := range slices.Backward(d.Entries) { // memory lists the last first
				r.episodes = append(r.episodes, episodeOf(d, e, episode.Digest, gist(e)))
			}
		}
		if r.postponed {
			if err := evidence.Postpone(tx, r.now, quietTrigger, nextAt(r.now, 0).Sub(r.now)); err != nil {
				return err
			}
		}
		return errors.Join(evidence.MarkSeen(tx, r.seen), episode.Add(tx, r.now, r.episodes...), archive.Prune(tx, r.now))
	})
}

// settle pays what was owed. A review that wrote nothing and asked no model is free.
func (r *review) settle(st *state) {
	if st.Owed == r.trigger && !st.OwedAt.After(r.now) {
		st.Owed, st.OwedAt = "", time.Time{}
	}
	if r.triedModel || len(r.digests) > 0 {
		st.Reviewed = r.now
		st.Spent++
	}
}

// episodeOf is an episode about an entry, which carries the entry's privacy with it.
func episodeOf(d *archive.Digest, e archive.Entry, kind, summary string) episode.Episode {
	return episode.Episode{
		Episode: api.Episode{Kind: kind, Subject: e.Subject, Label: e.Label, Summary: summary, Digest: d.ID},
		Sources: d.SourcesOf(e), Offline: e.Untold || e.Suspect, Entry: e.ID,
	}
}

// remember notes something of each of the most pressing groups among records.
// saw are the sources that a model had read before it wrote the note.
func (r *review) remember(kind string, records []evidence.Record, note string, saw ...string) {
	written := brief.Write(evidence.Items(records), brief.Options{MaxEntries: brief.DefaultEntries})
	for _, e := range entriesOf(written, records, true) {
		noted := episodeOf(&archive.Digest{}, e, kind, note+" "+gist(e))
		noted.Sources = append(noted.Sources, saw...)
		r.episodes = append(r.episodes, noted)
	}
}

func gist(e archive.Entry) string { return strings.TrimSuffix(e.Headline+" · "+e.Explanation, " · ") }

// Now checks every source and makes a digest, whatever the rules and the budget say.
func (s *Service) Now(ctx context.Context, request api.DigestRequest) (api.DigestResult, error) {
	if request.Template != "" {
		if err := s.checkTemplate(request.Template); err != nil {
			return api.DigestResult{}, err
		}
	}
	if err := s.open(ctx); err != nil {
		return api.DigestResult{}, err
	}
	s.syncAll(ctx)
	r, err := s.review(ctx, &request)
	for errors.Is(err, errStale) {
		r, err = s.review(ctx, &request)
	}
	if err != nil {
		return api.DigestResult{}, err
	} else if len(r.digests) > 0 {
		return api.DigestResult{ID: r.digests[0].ID}, nil
	}
	home, err := s.Home(ctx)
	if i := slices.IndexFunc(home.Digests, func(d api.DigestSummary) bool { return d.Unread }); i >= 0 {
		return api.DigestResult{ID: home.Digests[i].ID, Text: strings.Join(home.Problems, "\n")}, err
	}
	words := append(slices.Clip(home.Problems), cmp.Or(home.Empty, "Nothing new was heard."))
	if counts := countsOf(r.batch.Counted); len(counts) > 0 {
		words[len(words)-1] = "Nothing to digest. " + brief.Digest{Counts: counts}.Footer()[0]
	}
	return api.DigestResult{Text: strings.Join(words, "\n")}, err
}

func (s *Service) checkTemplate(id string) error {
	t, err := s.deps.Templates.Get(id)
	if err == nil && t.Origin == template.Broken {
		return errors.New(t.Description)
	} else if err == nil && !t.Usable() {
		return fmt.Errorf("the template %s is hidden; `otomo digest template restore %[1]s` brings it back", id)
	}
	return err
}
