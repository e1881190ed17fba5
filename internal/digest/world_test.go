package digest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/desktop/hypr"
	"otomo/internal/desktop/notify"
	"otomo/internal/digest/archive"
	"otomo/internal/digest/evidence"
	"otomo/internal/digest/intake"
	"otomo/internal/digest/template"
	"otomo/internal/model"
	"otomo/internal/model/modeltest"
	"otomo/internal/store"
	"otomo/internal/sys/keys"
	"otomo/internal/testenv"
)

// A world is a Service with a real database, and a clock that the test moves.
type world struct {
	*Service
	t     *testing.T
	ctx   context.Context
	bin   *testenv.Bin
	model *modeltest.Server
	sent  int

	guard   sync.Mutex
	clock   time.Time
	shown   []notify.Notification
	sources []Source
	locked  bool
	closed  []notify.ID
}

// newWorld starts on a Monday at ten, with Slack, GitHub and Firefox at Digest.
func newWorld(t *testing.T, settings ...string) *world {
	t.Parallel()
	w := &world{t: t, ctx: t.Context(), bin: testenv.NewBin(t), model: modeltest.Start(t), clock: time.Date(2027, 3, 22, 10, 0, 0, 0, time.UTC)}
	dirs := w.bin.Dirs()
	testenv.Must(t, dirs.Create())
	w.configure(settings...)
	cfg := testenv.Value(config.Open(dirs.ConfigFile()))(t)
	db := testenv.Value(store.Open(w.ctx, dirs.Database()))(t)
	t.Cleanup(func() { db.Close() })
	runner := w.bin.Runner()
	noBus := func() (*dbus.Conn, error) { return nil, os.ErrNotExist }
	w.Service = New(Deps{
		Config: cfg, DB: db, Providers: model.NewProviders(cfg, keys.New(noBus, dirs.KeyFile()), runner.Getenv), Runner: runner, Hypr: hypr.New(runner.Getenv),
		Templates: template.Library(filepath.Join(dirs.Config, "templates")), Home: dirs.Home, Now: w.now, Changed: func() {},
		Locked: func(context.Context) bool { return w.locked },
		Begin:  context.WithCancel,
		Notify: func(_ context.Context, n notify.Notification) (notify.ID, error) {
			w.guard.Lock()
			defer w.guard.Unlock()
			w.shown = append(w.shown, n)
			return notify.ID(len(w.shown)), nil
		},
		Withdraw: func(_ context.Context, id notify.ID) { w.closed = append(w.closed, id) },
	})
	w.AddSources(func() []Source { return w.sources })
	for _, source := range []string{"slack", "github", "firefox"} {
		w.allow(source, api.DigestMode)
	}
	w.pass(0)
	return w
}

const withModel = "model = 'local/mock'"

func (w *world) configure(settings ...string) {
	source := "providers.local.base_url = '" + w.model.URL + "'\n" + strings.Join(settings, "\n") + "\n"
	testenv.Must(w.t, os.WriteFile(w.bin.Dirs().ConfigFile(), []byte(source), 0o600))
}

func (w *world) now() time.Time {
	w.guard.Lock()
	defer w.guard.Unlock()
	return w.clock
}

func (w *world) setClock(to time.Time) {
	w.guard.Lock()
	defer w.guard.Unlock()
	w.clock = to
}

// jump moves the clock at once, as a suspend or a correction does, and rings the alarm.
func (w *world) jump(by time.Duration) (next time.Time) {
	w.t.Helper()
	w.setClock(w.now().Add(by))
	testenv.Value(w.tick(w.ctx))(w.t)
	w.background.Wait()
	return testenv.Value(w.tick(w.ctx))(w.t)
}

// pass lets time go by. The scheduler runs only when it asked to be woken.
func (w *world) pass(span time.Duration) {
	w.t.Helper()
	end := w.now().Add(span)
	for next := w.jump(0); !next.After(end); {
		if !next.After(w.now()) {
			w.t.Fatalf("the scheduler spins at %v", next)
		}
		next = w.jump(next.Sub(w.now()))
	}
	w.setClock(end)
}

func (w *world) restart() {
	w.Service = New(w.deps)
	w.AddSources(func() []Source { return w.sources })
}

func (w *world) allow(source string, mode api.PrivacyMode) {
	w.t.Helper()
	testenv.Value(w.SetPrivacy(w.ctx, api.PrivacyChange{Source: source, Mode: mode}))(w.t)
}

func (w *world) item(app, summary, body string) intake.Item {
	w.sent++
	return intake.Classify(intake.Notification{ID: fmt.Sprint("n", w.sent), Time: w.now(), App: app, Summary: summary, Body: body})
}

func (w *world) notify(app, summary, body string) {
	w.t.Helper()
	testenv.Must(w.t, w.Hear(w.ctx, []intake.Item{w.item(app, summary, body)}))
}

func (w *world) chat(from string, messages ...string) {
	w.t.Helper()
	for _, message := range messages {
		w.notify("Slack", "[tarn] from "+from, message)
	}
}

func (w *world) github(summary string) {
	w.t.Helper()
	w.notify("Chromium", summary, "<a href=\"https://github.com/\">github.com</a>\n\nSee the details on the site")
}

// fail sends one notification that needs the user.
func (w *world) fail() { w.github(fmt.Sprintf("Build failed on tarn/ledger#%d", 100+w.sent)) }

func (w *world) rule(words string) {
	w.t.Helper()
	testenv.Value(w.SaveRule(w.ctx, testenv.Value(w.DraftRule(w.ctx, api.DraftRequest{Text: words}))(w.t).Rule))(w.t)
}

// digests checks how many digests there are, and returns them, newest first, unread.
func (w *world) digests(want int) []archive.Digest {
	w.t.Helper()
	all := testenv.Value(w.archive.List(w.ctx))(w.t)
	for i := range all {
		testenv.Must(w.t, w.archive.Fill(w.ctx, &all[i]))
	}
	if len(all) != want {
		w.t.Fatalf("%d digests, not %d: %+v", len(all), want, all)
	}
	return all
}

func (w *world) generate() api.Digest {
	w.t.Helper()
	result := testenv.Value(w.Now(w.ctx, api.DigestRequest{}))(w.t)
	if result.ID == 0 {
		w.t.Fatal(result.Text)
	}
	return testenv.Value(w.Read(w.ctx, result.ID))(w.t)
}

func (w *world) onDisk(s string) bool {
	for _, file := range testenv.Value(filepath.Glob(w.bin.Dirs().Database() + "*"))(w.t) {
		if strings.Contains(strings.ToLower(string(testenv.Value(os.ReadFile(file))(w.t))), strings.ToLower(s)) {
			return true
		}
	}
	return false
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, not %v", what, got, want)
	}
}

// A feed is a source that reports whatever the test gave it.
type feed struct {
	records []evidence.Record
	err     error
	syncs   int
}

func (*feed) Name() string         { return "calendar" }
func (*feed) Every() time.Duration { return 5 * time.Minute }
func (f *feed) Sync(_ context.Context, report func([]evidence.Record) error) error {
	if f.syncs++; f.err != nil {
		return f.err
	}
	return report(f.records)
}

func (w *world) record(title string) evidence.Record {
	return evidence.Record{Item: intake.Item{ID: "1", Time: w.now(), Title: title}}
}
