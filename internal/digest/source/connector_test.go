package source_test

import (
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"otomo/internal/api"
	"otomo/internal/digest/source/connector"
	"otomo/internal/testenv"
)

// A pack is the files of a connector.
type pack map[string]string

// example returns the connector that the skill prints.
func example() pack {
	files := pack{}
	for _, m := range regexp.MustCompile("(?s)`([\\w.]+)`\n\n```\\w+\n(.*?)```").FindAllStringSubmatch(connector.Skill, -1) {
		files[m[1]] = m[2]
	}
	return files
}

// with returns a copy in which one file has some words replaced.
func (p pack) with(file, old, replacement string) pack {
	edited := maps.Clone(p)
	edited[file] = strings.Replace(p[file], old, replacement, 1)
	return edited
}

// moody returns a connector that behaves until a sync is given a script to run in its field.
func moody(id string) pack {
	return pack{
		"mock.json": "{}",
		"connector.json": `{"protocol": 1, "id": "` + id + `", "name": "Moody", "description": "For tests.", "run": "run", "hosts": ["api.moody.example", "inside.example"],
			"categories": [{"id": "all", "label": "All"}], "fields": [{"id": "script", "label": "Script", "optional": true}]}`,
		"run": `#!/bin/bash
set -e
read -r task
item() { echo '{"type": "item", "id": "'$1'", "category": "all", "time": "2027-03-22T08:00:00Z", "title": "'$1'"}'; }
ask() { echo '{"type": "request", "url": "'$1'"'"$2"'}'; read -r reply; }
script=$(jq -r 'select(.type == "sync") | .config.script // ""' <<<"$task")
if [[ $script ]]; then eval "$script"; else item ` + id + `-works; fi
echo '{"type": "done"}'`,
	}
}

func newSandboxedWorld(t *testing.T) *world {
	w := newWorld(t)
	w.bin.Sandbox()
	testenv.Need(t, "/usr/bin/python3")
	testenv.Need(t, "/usr/bin/jq")
	return w
}

func (w *world) write(files pack) string {
	dir := w.t.TempDir()
	for name, content := range files {
		testenv.Must(w.t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o755))
	}
	return dir
}

func (w *world) installFrom(dir string) string {
	return says(w.shelf.Validate(w.ctx, w.Hub, api.ConnectorFolder{Path: dir, Install: true}))
}

func (w *world) install(files pack) string { return w.installFrom(w.write(files)) }

func (w *world) set(name, field, value string) string {
	return says(w.Set(w.ctx, api.SourceValue{Name: name, Field: field, Value: value}))
}

func TestTheSkillsConnectorInstallsYieldsEvidenceAndIsDeletedWithItsSecret(t *testing.T) {
	const token = "tok-5b1e9d"
	w := newSandboxedWorld(t)
	w.internet.Serve("api.uptime.example", func(out http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+token {
			out.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprintf(out, `{"name": "ama", "events": [{"id": 7, "state": "down", "monitor": "Shop", "at": "2027-03-22T08:40:00Z", "reason": "seen with %s"}]}`, token)
	})
	testenv.Contains(w.t, w.install(example()), "Installed:true", "its tests pass", "reports a service that is down")
	testenv.Contains(w.t, fmt.Sprint(w.internet.Requests()), "[]")
	testenv.Contains(w.t, w.enable("uptime"), "not switched on: it needs a value for API token")
	testenv.Contains(w.t, w.set("uptime", "token", "wrong"), "Enabled:false", "Set:true", "!wrong")
	testenv.Contains(w.t, w.enable("uptime"), "not switched on: Uptime refused the token")
	w.set("uptime", "token", token)
	testenv.Contains(w.t, w.enable("uptime"), "Health:ok")
	w.restart()
	testenv.Contains(w.t, w.sync("uptime"), "Health:ok")
	testenv.Contains(w.t, w.evidence(), "Shop is down", "https://uptime.example/events/7", "!"+token)
	testenv.Contains(w.t, strings.Join(w.internet.Requests(), " "), "since=2027-03-21T09", "since=2027-03-22T08%3A40")

	t.Log("a new version keeps the secret only if it asks for the same")
	testenv.Contains(w.t, w.install(example().with("main.py", "back up", "back  up")), "its tests failed", "AssertionError")
	testenv.Contains(w.t, w.sync("uptime"), "Health:ok")
	testenv.Contains(w.t, w.install(example().with("main.py", "import sys", "import sys, os")), "Installed:true")
	testenv.Contains(w.t, w.sync("uptime")+w.keyFile(), "uptime is off", token)
	testenv.Contains(w.t, w.install(example().with("connector.json", `"api.uptime.example"`, `"api.uptime.example", "other.example"`)), "Installed:true")
	testenv.Contains(w.t, w.keyFile(), "!"+token)

	t.Log("its secret can be deleted even after its folder was")
	w.set("uptime", "token", token)
	testenv.Must(t, os.RemoveAll(w.shelf.Dir))
	w.restart()
	testenv.Contains(w.t, says(w.List(w.ctx)), "its files are gone")
	testenv.Must(t, w.digest.Erase(w.ctx, "all"))
	testenv.Contains(w.t, w.keyFile()+says(w.List(w.ctx)), "!"+token, "!uptime")
}

func TestAConnectorThatMisbehavesIsStoppedAndTheOthersCarryOn(t *testing.T) {
	w := newSandboxedWorld(t)
	diary := w.bin.Write("diary", "dear-diary")
	w.bin.Env = append(w.bin.Env, "PRIVATE_VARIABLE=dear-diary")
	var connections atomic.Int32
	listen := func(network, address string) net.Addr {
		listener := testenv.Value(net.Listen(network, address))(t)
		t.Cleanup(func() { listener.Close() })
		go func() {
			if _, err := listener.Accept(); err == nil {
				connections.Add(1)
			}
		}()
		return listener.Addr()
	}
	port, socket := listen("tcp", "127.0.0.1:0").(*net.TCPAddr).Port, listen("unix", w.bin.Runtime+"/listener").String()
	w.internet.Point("inside.example", "10.0.0.1")
	w.internet.Serve("other.example", func(http.ResponseWriter, *http.Request) { t.Error("an undeclared host was called") })
	w.internet.Serve("api.moody.example", func(out http.ResponseWriter, r *http.Request) {
		http.Redirect(out, r, "https://other.example/", http.StatusFound)
	})
	for _, id := range []string{"moody", "steady"} {
		testenv.Contains(w.t, w.install(moody(id))+w.enable(id), "Health:ok")
	}
	for script, want := range map[string]string{
		"cat " + diary: "No such file",
		`cat /proc/*/environ | grep -q dear-diary`:      "it failed",
		"touch /package/run":                            "Read-only file system",
		"head -c 70M /dev/zero >/tmp/big":               "it failed",
		"python3 -c 'bytearray(2 << 30)'":               "MemoryError",
		fmt.Sprint("exec 3<>/dev/tcp/127.0.0.1/", port): "Permission denied",
		"python3 -c 'import socket; socket.socket(socket.AF_UNIX).connect(\"" + socket + "\")'": "Permission denied",
		"item leaked; ask https://other.example/":                                               "asked for other.example, which is not among its hosts",
		"ask https://api.moody.example.other.example/":                                          "not among its hosts",
		"ask https://api.moody.example:8443/":                                                   "not among its hosts",
		"ask https://api.moody.example@other.example/":                                          "not https",
		"ask http://api.moody.example/":                                                         "not https",
		`ask https://api.moody.example/ ', "method": "DELETE"'`:                                 "only GET and POST",
		`ask https://api.moody.example/ ', "headers": {"hOst": "other.example"}'`:               "not allowed",
		`ask https://api.moody.example/; echo "$reply" >&2; exit 1`:                             `"status":302`,
		`ask https://inside.example/; echo "$reply" >&2; exit 1`:                                "not on the public internet",
		"while :; do ask https://inside.example/; done":                                         "more than 20 requests",
		"while :; do item leaked; done":                                                         "more than 200 items",
		`yes "$(printf '%1000s')"`:                                                              "more than 2 MiB",
		"cat /dev/zero":                                                                         "line longer than 256 KiB",
		"echo hello":                                                                            "belongs on stderr",
		"item leaked; exit 0":                                                                   `no "done" line`,
		`echo '{"type": "item", "id": "1", "urgency": "critical"}'`:                             `unknown field "urgency"`,
	} {
		if got := w.set("moody", "script", script); !strings.Contains(got, "Health:failed") || !strings.Contains(strings.Split(got, "Synced:")[0], want) {
			t.Errorf("%s: want %q in %s", script, want, got)
		}
	}
	patient := w.shelf.Timeout
	for _, script := range []string{"trap '' TERM; sleep 1000 & wait", "exec >&-; sleep 1000", "yes >&2"} {
		w.shelf.Timeout = 200 * time.Millisecond
		testenv.Contains(w.t, w.set("moody", "script", script), "did not finish within 200ms")
	}
	w.shelf.Timeout = patient
	testenv.Contains(w.t, w.set("steady", "script", "item still-works"), "Health:ok")
	testenv.Contains(w.t, w.evidence(), "still-works", "!leaked", "!dear-diary")
	if connections.Load() != 0 {
		t.Error("a socket was reached")
	}

	testenv.Must(t, os.Remove(filepath.Join(w.bin.Dir, "bwrap")))
	testenv.Contains(w.t, w.sync("steady"), "Health:failed", "only in a sandbox")
	testenv.Contains(w.t, w.install(moody("third")), "only in a sandbox")
}

func TestTheValidatorNamesEachFaultAndInstallsNothing(t *testing.T) {
	w := newSandboxedWorld(t)
	good, manifest := example(), "connector.json"
	for want, files := range map[string]pack{
		"has no connector.json":                       {"main.py": ""},
		`unknown field "host"`:                        good.with(manifest, `"hosts"`, `"host"`),
		`the id "../up" must be`:                      good.with(manifest, `"uptime"`, `"../up"`),
		"name of a built-in source":                   good.with(manifest, `"uptime"`, `"research"`),
		"no scheme, path or wildcard":                 good.with(manifest, "api.uptime", "*.uptime"),
		"run must name an executable file":            good.with(manifest, "main.py", "/bin/sh"),
		"name must be one line":                       good.with(manifest, `"Uptime"`, `"Up\u202etime"`),
		`category "down" is there twice`:              good.with(manifest, `"up"`, `"down"`),
		"needs a made-up value for token":             good.with("mock.json", "token", "key"),
		"mock.json has no response for":               good.with("mock.json", "v1/me", "v1/you"),
		"id has a JSON number where a string belongs": good.with("main.py", `str(event["id"])`, `event["id"]`),
		"a time must be a string in RFC 3339":         good.with("mock.json", "08:40:00Z", "08:40:00"),
		"connector.json: line 3":                      good.with(manifest, `"uptime"`, `'uptime'`),
		"it is not UTF-8":                             good.with("main.py", "print(json.dumps(message), flush=True)", `sys.stdout.buffer.write(json.dumps(message).replace("ama", "\xe5").encode("latin-1") + b"\n"); sys.stdout.flush()`),
		"SyntaxError":                                 good.with("main.py", "def main():", "def main()"),
		"it reported success":                         good.with("main.py", `send(type="error", message=str(failure))`, `send(type="done")`),
	} {
		testenv.Contains(w.t, w.install(files), "error: ", want)
	}
	linked, huge := w.write(good), w.write(good)
	testenv.Must(t, os.Symlink(w.bin.Write("diary", ""), linked+"/link"))
	testenv.Contains(w.t, w.installFrom(linked), "link is a link")
	testenv.Must(t, os.Truncate(huge+"/test.py", 1<<30))
	testenv.Contains(w.t, w.installFrom(huge), "larger than 64 MiB")

	testenv.Contains(w.t, says(w.shelf.Validate(w.ctx, w.Hub, api.ConnectorFolder{Path: w.write(good.with(manifest, "{", "\ufeff{\r"))})), "Installed:false", `mocked sync gives 1 item, starting with "Shop is down"`)
	if left := testenv.Value(os.ReadDir(w.shelf.Dir))(t); len(left) > 0 {
		t.Errorf("%v was left behind", left)
	}
}
