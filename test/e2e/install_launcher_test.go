package e2e

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"otomo/internal/sys/proc"
	"otomo/internal/testenv"
)

// A checkout is the real launcher in a stand-in for the repository.
type checkout struct {
	*testenv.Bin
	root, built string
}

const checkoutDir = `plug "in's" folder`

func newCheckout(t *testing.T) *checkout {
	t.Parallel()
	c := &checkout{Bin: testenv.NewBin(t)}
	c.Link("bash", "readlink", "find", "sort", "sha256sum", "grep", "head", "tail", "mkdir", "rm", "mv", "env", "flock")
	c.root, c.built = filepath.Join(c.Home, checkoutDir), c.Home+"/.local/lib/otomo/otomo"
	c.Write(checkoutDir+"/bin/otomo", read(t, "../../bin/otomo"))
	c.Write(checkoutDir+"/manifest.json", `{"schemaVersion": 1, "version": "7.0.0"}`)
	c.Write(checkoutDir+"/go.mod", "module otomo\n\ngo 1.26.0\n")
	c.Write(checkoutDir+"/cmd/otomo/main.go", "one")
	return c
}

// fakeGo is a toolchain of some version whose programs print their source and arguments.
func fakeGo(version string) string {
	return `[ "$GOTOOLCHAIN" = local ] || exit 9
[ "$1" = version ] && { echo go version go` + version + ` linux/amd64; exit; }
[ "$1" = env ] && { echo "$HOME/go/pkg/mod"; exit; }
echo "$GOMODCACHE" >"$HOME/modules"
read -r source <"$2/cmd/otomo/main.go"
[ "$source" = broken ] && { printf 'go: downloading x\nmain.go:1: "\\q"\tis bad\n' >&2; exit 1; }
echo built >>"$HOME/builds"
while [ "$1" != -o ]; do shift; done
printf '#!/bin/sh\necho "$1" >>"$HOME/calls"; echo %s "$@"\n' "$source" >"$2"; chmod +x "$2"`
}

func (c *checkout) withGo(version string) *checkout {
	c.Link("chmod")
	c.Script("go", fakeGo(version))
	return c
}

func (c *checkout) run(args ...string) *proc.Result {
	result, err := c.Runner().Run(c.T().Context(), proc.Cmd{Argv: append([]string{"bash", c.root + "/bin/otomo"}, args...)})
	if err != nil {
		c.T().Error(err)
		return &proc.Result{}
	}
	return result
}

type launcherLine struct{ State, Message, Binary, Version, Socket string }

// report runs the launcher, whose states must be want, and returns its last line.
func (c *checkout) report(flag, want string) (last launcherLine) {
	t := c.T()
	t.Helper()
	result := c.run(flag)
	var states []string
	for line := range strings.Lines(string(result.Stdout)) {
		testenv.Must(t, json.Unmarshal([]byte(line), &last))
		states = append(states, last.State)
	}
	if strings.Join(states, " ") != want || len(result.Stderr) > 0 || (result.ExitCode == 0) != (last.State == "ready") {
		t.Fatalf("want %q, got status %d:\n%s%s", want, result.ExitCode, result.Stdout, result.Stderr)
	}
	return last
}

func TestTheLauncherBuildsOnceAndAgainAfterAnUpdate(t *testing.T) {
	c := newCheckout(t).withGo("1.26.2")
	if result := c.run("status"); result.ExitCode != 127 {
		t.Fatalf("before a build: %+v", result)
	}
	before := testenv.Tree(t, c.root)
	if got := c.report("--prepare", "building ready"); got.Binary != c.built || got.Version != "7.0.0" || got.Socket != "one socket" {
		t.Errorf("got %+v", got)
	}
	if !maps.Equal(before, testenv.Tree(t, c.root)) {
		t.Error("the plugin's folder was written in")
	}
	contains(t, read(t, c.Home+"/modules"), c.Home+"/.local/lib/otomo/")
	c.Write("go/pkg/mod/mine", "")
	c.Write(checkoutDir+"/.git/FETCH_HEAD", "x")
	c.report("--prepare", "ready")

	c.Write(checkoutDir+"/cmd/otomo/main.go", "broken")
	failure := c.report("--prepare", "building failed").Message
	contains(t, failure, `main.go:1: "\q" is bad`)
	lacks(t, failure, "downloading")
	contains(t, string(c.run("ask", "a  b").Stdout), "one ask a  b")

	c.Write(checkoutDir+"/cmd/otomo/main.go", "second")
	c.Write("calls", "")
	c.report("--prepare", "building ready")
	contains(t, string(c.run("ask").Stdout), "second ask")
	contains(t, read(t, c.Home+"/calls"), "stop\n")
	lacks(t, read(t, c.Home+"/modules"), "otomo/")
}

func TestLaunchersThatStartTogetherBuildOnce(t *testing.T) {
	c := newCheckout(t).withGo("1.27rc1")
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() { contains(t, string(c.run("--prepare").Stdout), `"ready"`) })
	}
	if wg.Wait(); read(t, c.Home+"/builds") != "built\n" {
		t.Errorf("builds: %q", read(t, c.Home+"/builds"))
	}
}

func TestTheLauncherPrefersAPackagedBinaryOfItsVersion(t *testing.T) {
	c := newCheckout(t)
	c.Script("otomo", "echo otomo 6.0.0")
	c.report("--prepare", "needs-go")
	c.Script("otomo", "exec bash "+proc.Quote(c.root+"/bin/otomo")+` "$@"`)
	c.report("--prepare", "needs-go")
	c.Script("otomo", "echo otomo 7.0.0")
	if got := c.report("--prepare", "ready").Binary; got != c.Dir+"/otomo" {
		t.Errorf("got %s", got)
	}

	// The link of `otomo install path` must not pass for a package, or no update would be built.
	testenv.Must(t, os.MkdirAll(filepath.Dir(c.built), 0o700))
	testenv.Must(t, os.Rename(c.Dir+"/otomo", c.built))
	testenv.Must(t, os.Symlink(c.built, c.Dir+"/otomo"))
	c.report("--prepare", "needs-go")
}

func TestGoIsFetchedOnlyOnRequest(t *testing.T) {
	c := newCheckout(t).withGo("1.9.7")
	contains(t, c.report("--get-go", "failed").Message, "mise is not installed")
	c.Script("mise", "echo offline >&2; exit 1")
	contains(t, c.report("--get-go", "building failed").Message, "offline")

	c.Script("new-go", fakeGo("1.26.8"))
	c.Script("mise", `[ "$*" = "install go@1.26" ] && dir=$HOME/.local/share/mise/installs/go/1.26.8/bin && mkdir -p "$dir" && mv "$PATH/new-go" "$dir/go"`)
	contains(t, c.report("--prepare", "needs-go").Message, "Go 1.26.0 or newer", "has 1.9.7")
	c.report("--get-go", "building building ready")
}

func TestTheLauncherIsToldTheDaemonsSocket(t *testing.T) {
	if w := newWorld(t); w.OK("socket") != w.Dirs.Socket()+"\n" {
		t.Errorf("got %q", w.OK("socket"))
	}
}
