package source_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/digest"
	"otomo/internal/digest/source"
	"otomo/internal/digest/source/connector"
	"otomo/internal/digest/template"
	"otomo/internal/model"
	"otomo/internal/store"
	"otomo/internal/sys/keys"
	"otomo/internal/sys/web/webtest"
	"otomo/internal/testenv"
)

var now = time.Date(2027, 3, 22, 9, 0, 0, 0, time.UTC)

// A world is a hub with a real digest, database and sandbox, and an internet of the test's own.
type world struct {
	*source.Hub
	t        *testing.T
	ctx      context.Context
	bin      *testenv.Bin
	internet *webtest.Internet
	shelf    *connector.Shelf
	digest   *digest.Service
	restart  func()
}

func newWorld(t *testing.T, builtIn ...source.Source) *world {
	t.Parallel()
	w := &world{t: t, ctx: t.Context(), bin: testenv.NewBin(t), internet: webtest.New(t)}
	dirs, runner := w.bin.Dirs(), w.bin.Runner()
	cfg := testenv.Value(config.Open(dirs.ConfigFile()))(t)
	db := testenv.Value(store.Open(w.ctx, dirs.Database()))(t)
	t.Cleanup(func() { db.Close() })
	w.shelf = &connector.Shelf{Dir: filepath.Join(dirs.Data, "connectors"), Runner: runner, Public: w.internet.Public(), Timeout: 3 * time.Minute}
	w.restart = func() {
		secrets := keys.New(func() (*dbus.Conn, error) { return nil, os.ErrNotExist }, dirs.KeyFile())
		clock := func() time.Time { return now }
		w.digest = digest.New(digest.Deps{
			Config: cfg, DB: db, Providers: model.NewProviders(cfg, secrets, runner.Getenv), Runner: runner, Home: dirs.Home,
			Templates: template.Library(filepath.Join(dirs.Config, "templates")), Now: clock, Changed: func() {},
		})
		w.Hub = source.New(source.Deps{
			DB: db, Keys: secrets, Digest: w.digest, Home: dirs.Home, Now: clock, Changed: func() {}, Worked: func() {},
			Sources: func() []source.Source { return append(w.shelf.Sources(), builtIn...) },
		})
	}
	w.restart()
	return w
}

// says returns what a call gave, or its error.
func says[T any](v T, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	return fmt.Sprintf("%+v", v)
}

func (w *world) enable(name string) string {
	return says(w.Switch(w.ctx, api.SourceSwitch{Name: name, On: true}))
}

func (w *world) sync(name string) string { return says(w.Sync(w.ctx, api.SourceName{Name: name})) }

func (w *world) evidence() string { return says(w.digest.Evidence(w.ctx, api.Query{})) }

func (w *world) keyFile() string {
	content, _ := os.ReadFile(w.bin.Dirs().KeyFile())
	return string(content)
}

func (w *world) database() (all string) {
	for _, file := range testenv.Value(filepath.Glob(w.bin.Dirs().Database() + "*"))(w.t) {
		all += string(testenv.Value(os.ReadFile(file))(w.t))
	}
	return all
}
