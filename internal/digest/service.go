// Package digest turns a flood of notifications into a few cited lines, at the
// right time. A [Service] wires the subpackages together, and owns every timer
// and limit: a model only ever proposes.
package digest

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"time"

	"otomo/internal/config"
	"otomo/internal/desktop/hypr"
	"otomo/internal/desktop/notify"
	"otomo/internal/digest/archive"
	"otomo/internal/digest/episode"
	"otomo/internal/digest/evidence"
	"otomo/internal/digest/handoff"
	"otomo/internal/digest/template"
	"otomo/internal/model"
	"otomo/internal/store"
	"otomo/internal/sys/alarm"
	"otomo/internal/sys/await"
	"otomo/internal/sys/proc"
)

// Deps are what a [Service] works with.
type Deps struct {
	Config    *config.File
	DB        *store.DB
	Providers *model.Providers
	Runner    *proc.Runner
	Hypr      *hypr.Client
	Templates template.Library
	// Home is the user's home, and Environ the session's environment.
	Home    string
	Environ func() []string
	// Now is the wall clock, in the user's zone.
	Now func() time.Time
	// Notify shows a notification, Withdraw closes one, and Changed tells panels to read again.
	Notify   func(context.Context, notify.Notification) (notify.ID, error)
	Withdraw func(context.Context, notify.ID)
	Changed  func()
	// Locked reports whether the screen is.
	Locked func(context.Context) bool
	// Unsay erases what the assistant said from some turns on.
	Unsay func(ctx context.Context, turns []string) error
	// Begin registers an automatic review, so that the user can stop it.
	Begin func(context.Context) (context.Context, context.CancelFunc)
}

// A Service is the running digest.
type Service struct {
	deps     Deps
	evidence *evidence.Store
	archive  *archive.Store
	memory   *episode.Store
	handoffs *handoff.Desk
	feeders  []func() []Source
	erasers  map[string]func(context.Context) error
	// poked wakes the scheduler, and busy is held for the length of a review.
	poked      await.Signal
	busy       await.Mutex
	background sync.WaitGroup

	// mu orders all changes. It is never held while a model or a source is waited for.
	mu     sync.Mutex
	state  state
	policy evidence.Policy // nil until loaded
	// reviewing is the review under way, if any.
	reviewing *review
	activity  string
	// alerts are those that may still be on the screen, without their text.
	alerts []alert
	// ignored counts what protected sources sent. It is never written down.
	ignored map[string]int
	// problems say what is not working, by what it is.
	problems map[string]string
	synced   map[string]time.Time
	// resumed tells of a suspend, and woke is when the last one ended.
	resumed func() bool
	woke    time.Time
	// added counts the records since the last tidying.
	added int
	// telling is set while a call of Changed is on its way.
	telling bool
}

// state is what the scheduler must know after a restart. The names are a file format.
type state struct {
	// Opened is set once the user has used the digest.
	Opened bool
	// Heard is when the bus was last listened to, and Cutoff when notifications were last deleted.
	Heard, Cutoff time.Time
	// DNDSince is set while Do Not Disturb is on. Focus is how long it last was.
	DNDSince time.Time
	Focus    time.Duration
	// Owed is the trigger of a review that is due and not done, and OwedAt when it may start.
	Owed   string
	OwedAt time.Time
	// Reviewed is when the last automatic review was, and Spent how many there were on Day.
	Reviewed time.Time
	Day      string
	Spent    int
	// Daily is when the review at DailyAt was last due.
	Daily   time.Time
	DailyAt string
	Tidied  time.Time
}

// New returns a Service. It does no I/O.
func New(deps Deps) *Service {
	return &Service{
		deps: deps, evidence: evidence.New(deps.DB), archive: archive.New(deps.DB), memory: episode.New(deps.DB),
		handoffs: handoff.New(deps.Runner, deps.Now), poked: await.NewSignal(), busy: await.NewMutex(),
		erasers: map[string]func(context.Context) error{},
		ignored: map[string]int{}, problems: map[string]string{}, synced: map[string]time.Time{}, resumed: alarm.Resumes(),
	}
}

// lock takes mu, with the state and the policy loaded. On an error it is not held.
func (s *Service) lock(ctx context.Context) error {
	s.mu.Lock()
	if s.policy != nil {
		return nil
	}
	err := s.deps.DB.QueryRowContext(ctx, `SELECT state FROM digest_state`).Scan(store.JSON{V: &s.state})
	if err == nil || errors.Is(err, sql.ErrNoRows) {
		s.policy, err = s.evidence.Policy(ctx)
	}
	if err != nil {
		s.policy = nil
		s.mu.Unlock()
	}
	return err
}

// change makes a change to the database and the state together. mu is held.
func (s *Service) change(ctx context.Context, apply func(*sql.Tx, *state) error) error {
	next := s.state
	err := s.deps.DB.Write(ctx, func(tx *sql.Tx) error {
		if err := apply(tx, &next); err != nil || next == s.state {
			return err
		}
		_, err := tx.Exec(`REPLACE INTO digest_state VALUES (1, ?)`, store.JSON{V: next})
		return err
	})
	if err == nil {
		s.state = next
	}
	return err
}

// update is [Service.change] for a caller that does not hold mu, and tells of the change.
func (s *Service) update(ctx context.Context, apply func(*sql.Tx, *state) error) error {
	if err := s.lock(ctx); err != nil {
		return err
	}
	defer s.mu.Unlock()
	defer s.touch()
	return s.change(ctx, apply)
}

// touch has the scheduler and the panels look again. mu is held.
func (s *Service) touch() {
	s.poked.Raise()
	s.tell()
}

// tell calls Changed soon, once for a whole burst of changes. mu is held.
func (s *Service) tell() {
	const burst = 150 * time.Millisecond
	if s.telling {
		return
	}
	s.telling = true
	time.AfterFunc(burst, func() {
		s.mu.Lock()
		s.telling = false
		s.mu.Unlock()
		s.deps.Changed()
	})
}

// setProblem records how something went.
func (s *Service) setProblem(what string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.noteProblem(what, err)
}

// noteProblem is [Service.setProblem] with mu held.
func (s *Service) noteProblem(what string, err error) {
	before := s.problems[what]
	delete(s.problems, what)
	if err != nil {
		s.problems[what] = what + ": " + err.Error()
	}
	if s.problems[what] != before {
		s.tell()
	}
}

// settings are the [digest] keys. While the file has never been valid nothing is
// switched on, because the defaults may allow what the file forbids.
func (s *Service) settings() config.Digest {
	settings := s.deps.Config.Current().Digest
	if _, err := s.deps.Config.Policy(); err != nil {
		settings.Enabled, settings.UseModel = false, config.NoModel
	}
	return settings
}

// Listening reports whether notifications are being heard.
func (s *Service) Listening() bool {
	if s.lock(context.Background()) != nil {
		return false
	}
	defer s.mu.Unlock()
	return s.state.Opened && s.settings().Enabled
}

// open notes that the user has come. What Omarchy still has of the last day is
// counted at once, so that the first visit has sources to list.
func (s *Service) open(ctx context.Context) error {
	if err := s.lock(ctx); err != nil {
		return err
	}
	defer s.mu.Unlock()
	if s.state.Opened || !s.settings().Enabled {
		return nil
	}
	now := s.deps.Now()
	if err := s.hear(ctx, now, s.history(now)); err != nil {
		return err
	}
	defer s.touch()
	return s.change(ctx, func(_ *sql.Tx, st *state) error {
		st.Opened, st.Heard = true, now
		return nil
	})
}

// Saved applies a change of the config.
func (s *Service) Saved() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r := s.reviewing; r != nil && r.modelName != s.readingModel() {
		r.cancel(errStale)
	}
	s.touch()
}
