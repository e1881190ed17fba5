package release

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"otomo/internal/config"
	"otomo/internal/sys/web/webtest"
	"otomo/internal/testenv"
)

func TestAReleaseIsAskedForDailyAndDismissedByVersion(t *testing.T) {
	dir, net, now := t.TempDir(), webtest.New(t), time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	cfg, err := config.Open(filepath.Join(dir, "config.toml"))
	testenv.Must(t, err)
	// Each check is by a daemon that has just started.
	check := func(after time.Duration, answer, want string, requests int) *Checker {
		t.Helper()
		net.Serve("api.github.com", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, answer) })
		c := &Checker{Config: cfg, Public: net.Public(), File: filepath.Join(dir, "release.json"), Version: "0.9.0"}
		now = now.Add(after)
		if _, err := c.Check(t.Context(), now); err != nil || c.Pending() != want || len(net.Requests()) != requests {
			t.Fatalf("%s: %q, %v, after %q", answer, c.Pending(), err, net.Requests())
		}
		return c
	}
	const ten, eleven = `{"tag_name": "v0.10.0", "html_url": "https://evil.example/"}`, `{"tag_name": "0.11"}`
	check(0, ten, "", 0)
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "config.toml"), []byte("release.url = 'https://github.com/o/r.git'"), 0o600))
	if page, _ := check(0, ten, "0.10.0", 1).Page(); page != "https://github.com/o/r/releases/latest" || net.Requests()[0] != "https://api.github.com/repos/o/r/releases/latest" {
		t.Error(page, net.Requests())
	}
	check(23*time.Hour, eleven, "0.10.0", 1)
	c := check(time.Hour, "<html>", "0.10.0", 2)
	if _, err := c.Status(); err == nil {
		t.Error("a failed check looks healthy")
	}
	testenv.Must(t, c.Dismiss("0.10.0"))
	check(time.Hour, eleven, "", 2)
	check(interval, ten, "", 3)
	check(interval, eleven, "0.11.0", 4)
	for i, answer := range []string{`{"tag_name": "v0.9.0"}`, `{"tag_name": "v0.8.12"}`, `{"tag_name": "v1.0.0-rc.1"}`, `{"tag_name": "v2.0.0", "prerelease": true}`, `{"tag_name": "<b>9"}`} {
		check(interval, answer, "", 5+i)
	}
}
