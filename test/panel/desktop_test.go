//go:build desktop

// Package panel drives the installed plugin from outside a test desktop, with
// real clicks and keys, and reads the screen with OCR. Only the model is scripted.
package panel

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"otomo/internal/testenv"
)

const (
	root = "../.."
	// The panel opens under the last icon of the bar.
	iconX, iconY = 1258, 12
)

type desktop struct {
	t   *testing.T
	env []string
	// patience is generous, for emulated and busy machines. Nothing is timed by it.
	patience time.Duration
}

// newDesktop boots a desktop with otomo on its PATH, and adds the plugin to it.
func newDesktop(t *testing.T, kind string) *desktop {
	d := bootDesktop(t, kind)
	d.addPlugin()
	d.awaitDaemon("serving")
	d.sh(`otomo config set policy.ask_timeout_s 600`)
	return d
}

func bootDesktop(t *testing.T, kind string) *desktop {
	if os.Getenv("OMARCHY_PATH") == "" {
		testenv.Skip(t, "set OMARCHY_PATH to an Omarchy 4 tree")
	}
	d := &desktop{t: t, env: append([]string{"TEST_DESKTOP_NAME=panel-test-" + kind, "TEST_DESKTOP_PORT=2224"}, os.Environ()...)}
	d.patience = map[string]time.Duration{"fast": time.Minute, "vm": 5 * time.Minute}[kind]
	programs, source := t.TempDir(), t.TempDir()
	d.host("env", "CGO_ENABLED=0", "go", "build", "-o", programs, "./cmd/otomo", "./test/panel/model")
	d.host("sh", "-c", `git ls-files -coz --exclude-standard | tar -c --null --ignore-failed-read -T - | tar -xC "$0"`, source)

	t.Cleanup(func() { d.control("down") })
	d.control("up", kind)
	d.control("push", programs, "/home/user/.local/bin")
	d.control("push", source, "/home/user/otomo")
	d.sh(`setsid -f model >/dev/null 2>&1`)
	return d
}

// addPlugin installs from a git URL, as a user does.
func (d *desktop) addPlugin() {
	d.sh(`cd otomo && git init -q && git add -A && git -c user.name=test -c user.email=test@localhost commit -qm plugin
		omarchy plugin add file:///home/user/otomo --enable --yes`)
	d.t.Cleanup(d.checkLog)
}

func (d *desktop) command(argv ...string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = root, d.env
	return cmd
}

func (d *desktop) try(argv ...string) (string, error) {
	var stderr strings.Builder
	cmd := d.command(argv...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%q: %w: %s", argv, err, &stderr)
	}
	return strings.TrimSpace(string(out)), err
}

func (d *desktop) host(argv ...string) string {
	d.t.Helper()
	out, err := d.try(argv...)
	testenv.Must(d.t, err)
	return out
}

func (d *desktop) control(args ...string) string {
	d.t.Helper()
	return d.host(append([]string{"test/desktop/test-desktop"}, args...)...)
}

func (d *desktop) sh(script string) string {
	d.t.Helper()
	return d.control("run", "sh", "-ec", script)
}

func (d *desktop) succeeds(script string) bool {
	_, err := d.try("test/desktop/test-desktop", "run", "sh", "-ec", script)
	return err == nil
}

func (d *desktop) press(chords ...string) {
	d.t.Helper()
	for _, chord := range chords {
		d.control("key", chord)
	}
}

func (d *desktop) ask(question string) {
	d.t.Helper()
	d.control("type", question)
	d.press("Return")
}

func (d *desktop) eventually(what string, holds func() bool) {
	d.t.Helper()
	for deadline := time.Now().Add(d.patience); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			shot := filepath.Join(os.TempDir(), d.t.Name()+".png")
			d.control("shot", shot)
			d.t.Fatalf("never happened: %s; see %s", what, shot)
		}
	}
}

type status struct {
	State, Daemon, Page, Model, Voice string
	Open, Working, Microphone         bool
	Waiting                           int
}

func (d *desktop) status() (s status) {
	out, _ := d.try("test/desktop/test-desktop", "run", "omarchy-shell", "otomo.assistant", "status")
	_ = json.Unmarshal([]byte(out), &s) // a shell that is starting has no status
	return s
}

func (d *desktop) await(what string, holds func(status) bool) {
	d.t.Helper()
	d.eventually(what, func() bool { return holds(d.status()) })
}

func (d *desktop) awaitDaemon(phase string) {
	d.t.Helper()
	d.await("the daemon is "+phase, func(s status) bool { return s.Daemon == phase })
}

func (d *desktop) awaitPage(page string) {
	d.t.Helper()
	d.await("the page is "+page, func(s status) bool { return s.Open && s.Page == page })
}

func (d *desktop) openPanel() {
	d.t.Helper()
	d.clickAt(iconX, iconY)
	d.await("the panel opens", func(s status) bool { return s.Open })
}

func (d *desktop) clickAt(x, y int) { d.control("click", strconv.Itoa(x), strconv.Itoa(y)) }

func (d *desktop) useModel() {
	d.sh(`otomo config set providers.local.base_url http://127.0.0.1:11434/v1; otomo config set model local/mock`)
	d.await("the model is set", func(s status) bool { return s.Model != "" })
}

func (d *desktop) restartShell() {
	d.relaunchShell()
	d.awaitDaemon("serving")
}

func (d *desktop) relaunchShell() {
	d.checkLog()
	d.sh(`quickshell kill -p "$OMARCHY_PATH/shell"; while omarchy-shell shell ping; do sleep 0.1; done
		setsid -f quickshell -n -p "$OMARCHY_PATH/shell" >/dev/null 2>&1`)
}

func (d *desktop) checkLog() {
	for line := range strings.Lines(d.sh(`quickshell log -p "$OMARCHY_PATH/shell"`)) {
		if strings.Contains(line, "otomo.assistant/") {
			d.t.Error(line)
		}
	}
}
