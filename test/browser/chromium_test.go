package browser

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"otomo/internal/testenv"
	"otomo/test/product"
)

// patience is generous, for busy machines. Nothing is timed by it.
const patience = 10 * time.Minute

// A chromium is the real browser, driven through its DevTools pipe.
type chromium struct {
	t       *testing.T
	pid     int
	in, out *os.File
	replies *bufio.Reader
	calls   int
}

type object = map[string]any

// startChromium starts it as Arch's launcher would: with the user's flags file and profile.
func startChromium(t *testing.T, bin *testenv.Bin) *chromium {
	flags, err := os.ReadFile(bin.Home + "/.config/chromium-flags.conf")
	testenv.Must(t, err)
	args := append(strings.Fields(string(flags)),
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--disable-dev-shm-usage", "--password-store=basic", "--window-size=1280,800", "--remote-debugging-pipe",
		// It reaches nothing but this machine, and runs no experiments.
		"--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1", "--disable-field-trial-config",
		// On a busy machine it would end a process that is slow to start or answer, starve the extension's, or drop early input.
		"--ipc-connection-timeout=180", "--disable-hang-monitor", "--disable-gpu-watchdog", "--disable-renderer-backgrounding",
		"--disable-backgrounding-occluded-windows", "--disable-background-timer-throttling", "--allow-pre-commit-input",
		"--user-data-dir="+bin.Home+"/.config/chromium")
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	theirIn, in, err := os.Pipe()
	testenv.Must(t, err)
	out, theirOut, err := os.Pipe()
	testenv.Must(t, err)
	log, err := os.Create(bin.Runtime + "/chromium.log")
	testenv.Must(t, err)

	cmd := exec.Command(testenv.Need(t, "chromium"), append(args, "about:blank")...)
	// A distribution's launcher is a script that needs its usual programs.
	cmd.Env = append([]string{"TMPDIR=" + bin.Runtime}, append(bin.Env[1:], "PATH=/usr/bin:/bin")...)
	cmd.ExtraFiles, cmd.Stderr, cmd.SysProcAttr = []*os.File{theirIn, theirOut}, log, &syscall.SysProcAttr{Setpgid: true}
	testenv.Must(t, cmd.Start())
	theirIn.Close()
	theirOut.Close()
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
		in.Close()
		out.Close()
		log.Close()
		if said, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("Chromium said:\n%s", said)
		}
	})
	return &chromium{t: t, pid: cmd.Process.Pid, in: in, out: out, replies: bufio.NewReader(out)}
}

func (c *chromium) try(session, method string, params object, result any) error {
	c.t.Helper()
	c.calls++
	call := object{"id": c.calls, "method": method, "params": params}
	if session != "" {
		call["sessionId"] = session
	}
	message, err := json.Marshal(call)
	testenv.Must(c.t, err)
	_, err = c.in.Write(append(message, 0))
	testenv.Must(c.t, err)
	testenv.Must(c.t, c.out.SetReadDeadline(time.Now().Add(patience)))
	for {
		line, err := c.replies.ReadBytes(0)
		if err != nil {
			c.t.Fatalf("%s: %v", method, err)
		}
		var reply struct {
			ID            int
			Result, Error json.RawMessage
		}
		switch testenv.Must(c.t, json.Unmarshal(line[:len(line)-1], &reply)); {
		case reply.ID != c.calls:
		case reply.Error != nil:
			return fmt.Errorf("%s: %s", method, reply.Error)
		default:
			return json.Unmarshal(reply.Result, &result)
		}
	}
}

// A tab is one page of a chromium.
type tab struct {
	*chromium
	target, session string
}

// open shows an address in a new tab, and waits until an expression holds there.
func (c *chromium) open(address, loaded string) tab {
	c.t.Helper()
	var made struct{ TargetID, SessionID string }
	testenv.Must(c.t, c.try("", "Target.createTarget", object{"url": address}, &made))
	testenv.Must(c.t, c.try("", "Target.attachToTarget", object{"targetId": made.TargetID, "flatten": true}, &made))
	page := tab{c, made.TargetID, made.SessionID}
	product.Eventually(c.t, loaded, func() bool {
		// Chromium gives up a load whenever any of the machine's network interfaces changes.
		if page.holds(`location.protocol === "chrome-error:"`) {
			_ = c.try(page.session, "Page.navigate", object{"url": address}, nil) // it is tried until it works
		}
		return page.holds(loaded)
	})
	return page
}

func (p tab) do(method string, params object) {
	p.t.Helper()
	testenv.Must(p.t, p.try(p.session, method, params, nil))
}

func (p tab) evaluate(expression string, value any) error {
	p.t.Helper()
	var reply struct {
		Result           struct{ Value any }
		ExceptionDetails json.RawMessage
	}
	reply.Result.Value = value
	err := p.try(p.session, "Runtime.evaluate", object{"expression": expression, "awaitPromise": true, "returnByValue": true, "userGesture": true}, &reply)
	if err == nil && reply.ExceptionDetails != nil {
		err = fmt.Errorf("%s: %s", expression, reply.ExceptionDetails)
	}
	return err
}

func (p tab) run(expression string) {
	p.t.Helper()
	testenv.Must(p.t, p.evaluate(expression, nil))
}

// holds takes an error for a page that is still loading.
func (p tab) holds(condition string) (holds bool) {
	p.t.Helper()
	return p.evaluate("(async () => !!("+condition+"))()", &holds) == nil && holds
}

func (p tab) await(condition string) {
	p.t.Helper()
	product.Eventually(p.t, condition, func() bool { return p.holds(condition) })
}

// mouse sends real events of the pointer, just inside an element's corner.
func (p tab) mouse(selector string, events ...string) {
	p.t.Helper()
	var at struct{ X, Y float64 }
	testenv.Must(p.t, p.evaluate(fmt.Sprintf("document.querySelector(%q).getBoundingClientRect().toJSON()", selector), &at))
	for _, event := range events {
		params := object{"type": event, "x": at.X + 4, "y": at.Y + 4}
		if event != "mouseMoved" {
			params["button"], params["clickCount"] = "left", 1
		}
		p.do("Input.dispatchMouseEvent", params)
	}
}

func (p tab) click(selector string) {
	p.t.Helper()
	p.mouse(selector, "mouseMoved", "mousePressed", "mouseReleased")
}

func (p tab) press(key string) {
	p.t.Helper()
	p.do("Input.dispatchKeyEvent", object{"type": "rawKeyDown", "key": key})
}
