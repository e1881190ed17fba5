package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"otomo"
	"otomo/internal/desktop/hypr/hyprtest"
	"otomo/internal/desktop/omarchy/omarchytest"
	"otomo/internal/model/modeltest"
	"otomo/internal/testenv"
	"otomo/test/product"
)

func sh(t *testing.T, dir, script string, args ...string) string {
	t.Helper()
	cmd := exec.Command("sh", append([]string{"-ec", script, "sh"}, args...)...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func TestAReleaseIsReproducibleAndDoesTheMainJobOutsideTheCheckout(t *testing.T) {
	testenv.Need(t, "git")
	testenv.Need(t, "tar")
	if _, err := os.Stat("../.git"); err != nil {
		testenv.Skip(t, "a release is made from a git checkout")
	}
	first, second := t.TempDir(), t.TempDir()
	sh(t, "..", `go run ./packaging "$1" "$3"; umask 077; TZ=Asia/Tokyo go run ./packaging "$2" "$3"`, first, second, runtime.GOARCH)
	sh(t, first, `sha256sum -c SHA256SUMS; cmp SHA256SUMS "$1/SHA256SUMS"`, second)

	bin := testenv.NewBin(t)
	desktop, compositor, model := omarchytest.Install(bin), hyprtest.Start(bin), modeltest.Start(t)
	local := filepath.Join(bin.Home, ".local")
	sh(t, first, `mkdir -p "$1"; tar -xf otomo-*.tar.gz -C "$1" --strip-components=1`, local)
	for file, want := range map[string]string{
		"man/man1/otomo.1":                              "otomo digest inspect",
		"bash-completion/completions/otomo":             "__start_otomo",
		"licenses/otomo/THIRD-PARTY-NOTICES":            "modernc.org/sqlite v",
		"doc/otomo/sbom.cdx.json":                       strings.Fields(sh(t, local, "sha256sum bin/otomo"))[0],
		"omarchy-plugins/otomo.assistant/manifest.json": otomo.Version(),
	} {
		if content, err := os.ReadFile(filepath.Join(local, "share", file)); !strings.Contains(string(content), want) {
			t.Errorf("%s lacks %q: %v", file, want, err)
		}
	}

	if binary, _ := os.ReadFile(local + "/bin/otomo"); bytes.Contains(binary, []byte("text/template.(*state).evalField")) {
		t.Error("the binary runs templates, so the linker has kept every method")
	}

	o := product.New(t, local+"/bin/otomo", bin.Env)
	o.UseModel(model.URL)
	model.Script(modeltest.Calls(
		modeltest.ToolCall{Name: "window", Args: `{"action":"move","window":"browser","workspace":3}`},
		modeltest.ToolCall{Name: "omarchy_theme", Args: `{"action":"set","name":"Catppuccin Latte"}`},
	), modeltest.Say("Done."))
	o.OK("ask", "put the browser on workspace 3 and switch to a light theme")
	if got := compositor.Window(hyprtest.Browser).Workspace.Name + " " + desktop.Theme(); got != "3 catppuccin-latte" {
		t.Errorf("the desktop is at %s", got)
	}

	sh(t, local, `cp bin/otomo "$1"`, second)
	o.OK("uninstall", "all", "--data", "--yes")
	o.Binary = second + "/otomo" // for the test's own clean-up
	if left := sh(t, local, `find bin share -mindepth 1`); left != "" {
		t.Errorf("an uninstall leaves:\n%s", left)
	}
}
