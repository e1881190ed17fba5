package clients

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"otomo/internal/kit/lint"
	"otomo/internal/testenv"
	"otomo/test/product"
)

func TestAProjectsBiomeLintsAnEditedFile(t *testing.T) {
	bin := testenv.NewBin(t)
	bin.Sandbox()
	Link(bin)
	bin.Write("p/biome.json", "{}")
	path := bin.Write("p/src/a.ts", "debugger;\n")
	testenv.Must(t, os.Symlink(filepath.Dir(Program(t, "biome"))+"/../node_modules", filepath.Join(bin.Home, "p/node_modules")))
	var got string
	product.Eventually(t, "Biome answers in time", func() bool {
		got = lint.File(t.Context(), bin.Runner(), path)
		return got != ""
	})
	if !strings.Contains(got, "\na.ts:1:1: lint/suspicious/noDebugger") {
		t.Errorf("got %q", got)
	}
}
