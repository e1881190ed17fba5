// Package e2e tests the whole product: the real CLI, daemon and database, with
// the model and the desktop mocked at the wire.
package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"otomo/internal/cli"
	"otomo/internal/model/modeltest"
	"otomo/internal/testenv"
	"otomo/test/product"
)

// asOtomo makes the test binary act as otomo, so that -race covers the daemon too.
const asOtomo = "TEST_BINARY_IS_OTOMO"

func TestMain(m *testing.M) {
	if os.Getenv(asOtomo) != "" {
		os.Exit(cli.Main(os.Args[1:]))
	}
	os.Exit(m.Run())
}

// A world is one user's machine.
type world struct {
	*product.Otomo
	bin   *testenv.Bin
	model *modeltest.Server
}

// newWorld returns a machine with a model, and whatever setUp puts on it.
func newWorld(t *testing.T, setUp ...func(*testenv.Bin)) *world {
	t.Parallel()
	w := &world{bin: testenv.NewBin(t), model: modeltest.Start(t)}
	for _, f := range setUp {
		f(w.bin)
	}
	races := filepath.Join(w.bin.Runtime, "race")
	t.Cleanup(func() {
		reports, _ := filepath.Glob(races + ".*")
		for _, report := range reports {
			t.Error(read(t, report))
		}
	})
	self, err := os.Executable()
	testenv.Must(t, err)
	w.Otomo = product.New(t, self, append(slices.Clip(w.bin.Env), asOtomo+"=1", "GORACE=atexit_sleep_ms=0 log_path="+races))
	w.UseModel(w.model.URL)
	return w
}

func (w *world) lastRequest() modeltest.Request {
	requests := w.model.Requests()
	return requests[len(requests)-1]
}

// onDisk reports whether any of Otomo's files holds s.
func (w *world) onDisk(t *testing.T, s string) bool {
	for _, dir := range []string{w.Dirs.Data, w.Dirs.State} {
		files, _ := filepath.Glob(dir + "/*.*")
		for _, file := range files {
			if strings.Contains(read(t, file), s) {
				return true
			}
		}
	}
	return false
}

var contains, lacks, read = testenv.Contains, testenv.Lacks, testenv.Read

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
