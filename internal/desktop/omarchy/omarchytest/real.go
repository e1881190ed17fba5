package omarchytest

import (
	"os"
	"path/filepath"
	"testing"

	"otomo/internal/desktop/omarchy"
	"otomo/internal/testenv"
)

// Real returns the registry of the tree at OMARCHY_PATH, of which only the
// router runs. Without that variable the test is skipped, in CI too.
func Real(t testing.TB) *omarchy.Registry {
	t.Helper()
	root := os.Getenv("OMARCHY_PATH")
	if root == "" {
		t.Skip("OMARCHY_PATH does not name an Omarchy tree")
	}
	bin := testenv.NewBin(t)
	bin.Link("jq", "sort", "cut", "dirname", "cat")
	bin.Env = append(bin.Env, "PATH="+filepath.Join(root, "bin")+":"+bin.Dir)
	registry, err := omarchy.New(bin.Runner()).Registry(t.Context())
	testenv.Must(t, err)
	return registry
}
