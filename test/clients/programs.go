// Package clients runs real coding agents in tests, against a scripted model.
//
// The script named install in this folder fetches them. A package that uses
// them calls [Main] from its TestMain; a test then reads:
//
//	clients.Each(t, func(t testing.TB, agent *clients.Agent) {
//		session := agent.Run("look around", clients.Shell("ls"), clients.Say("done"))
//		// session.Results[0] is what the model was told of ls.
//	})
package clients

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"otomo/internal/testenv"
)

// Program returns the path of something that the install script fetched, such
// as "node", "claude" or "conformance". Without it the test is skipped, or
// fails in CI. Most need node on their PATH: see [Link].
func Program(t testing.TB, name string) string {
	t.Helper()
	cache, err := os.UserCacheDir()
	if err != nil {
		testenv.Skip(t, "the coding agents cannot be found: "+err.Error())
	}
	path := filepath.Join(cache, "otomo-test/clients/bin", name)
	if _, err := os.Stat(path); err != nil {
		testenv.Skip(t, name+" is not installed; run test/clients/install")
	}
	return path
}

// Link puts node and the named programs on the bin's path, under the rule of
// [Program]. The name "otomo" stands for [Otomo].
func Link(bin *testenv.Bin, names ...string) {
	t := bin.T()
	t.Helper()
	for _, name := range append([]string{"node"}, names...) {
		var path string
		if name == "otomo" {
			path = Otomo(t)
		} else {
			path = Program(t, name)
		}
		if err := os.Symlink(path, filepath.Join(bin.Dir, name)); !os.IsExist(err) {
			testenv.Must(t, err)
		}
	}
}

// Otomo returns the path of the otomo binary, which is built once per run.
func Otomo(t testing.TB) string {
	t.Helper()
	path, err := build()
	testenv.Must(t, err)
	return path
}

var build = sync.OnceValues(func() (string, error) {
	path := filepath.Join(os.Getenv(scratchVariable), "otomo")
	if !filepath.IsAbs(path) {
		return "", errNoMain
	}
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", path, "otomo/cmd/otomo").CombinedOutput(); err != nil {
		return "", fmt.Errorf("building otomo: %w\n%s", err, out)
	}
	return path, nil
})
