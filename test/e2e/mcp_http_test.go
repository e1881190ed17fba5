package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"

	"otomo/internal/api"
	"otomo/internal/testenv"
	"otomo/test/product"
)

const initializeMCP = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"curl","version":"1"}}}`

// send makes one request with the token, and with headers as name, value, name, value.
func (d *mcpDesktop) send(method, path string, body io.Reader, headers ...string) (*http.Response, error) {
	r, err := http.NewRequestWithContext(d.t.Context(), method, fmt.Sprintf("http://127.0.0.1:%d%s", d.port, path), body)
	testenv.Must(d.t, err)
	r.Close = true
	headers = append([]string{"Authorization", "Bearer " + d.MCPToken(), "Content-Type", "application/json", "Accept", "application/json, text/event-stream"}, headers...)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host = r.Header.Get("Host")
	return http.DefaultTransport.RoundTrip(r)
}

// ask returns the status and the body, or "0" if nothing listens.
func (d *mcpDesktop) ask(method, path, body string, headers ...string) string {
	response, err := d.send(method, path, strings.NewReader(body), headers...)
	if err != nil {
		return "0"
	}
	defer response.Body.Close()
	content, _ := io.ReadAll(response.Body)
	return fmt.Sprint(response.StatusCode, " ", string(content))
}

func TestMCPOverHTTPAdmitsOnlyTheTokenFromThisMachine(t *testing.T) {
	d := newMCPDesktop(t, "http", statefulMCP)
	d.attach("agent", nil).ok("omarchy_theme", `{}`)
	token, here := d.MCPToken(), fmt.Sprintf("localhost:%d", d.port)
	for _, c := range [][3]string{
		{"Authorization", "bearer  " + token, "200"}, {"Host", here, "200"}, {"Origin", "http://" + here, "200"},
		{"Authorization", "", `401 {"error":"unauthorized"}`}, {"Authorization", "Bearer ", "401"}, {"Authorization", "Basic " + token, "401"},
		{"Authorization", "Bearer " + token[1:], "401"}, {"Authorization", "Bearer " + token + "0", "401"},
		{"Host", fmt.Sprintf("example.test:%d", d.port), "421"}, {"Host", "localhost", "421"},
		{"Origin", "https://example.test", "403"}, {"Origin", "null", "403"}, {"Origin", "http://localhost:3000", "403"},
		{"Mcp-Session-Id", "unknown", "404"},
	} {
		if got := d.ask("POST", "/mcp", initializeMCP, c[0], c[1]); !strings.HasPrefix(got, c[2]) {
			t.Errorf("%s: %s gives %s", c[0], c[1], got)
		}
	}
	contains(t, d.ask("POST", "/mcp", strings.Repeat(" ", 5<<20), "Expect", "100-continue"), "413")
	health := d.ask("GET", "/health", "", "Authorization", "")
	contains(t, health, "200", `"ok":true`)
	lacks(t, health, "theme", "agent", "calls")

	if info, err := os.Stat(d.Dirs.Data + "/mcp-token"); err != nil || info.Mode().Perm() != 0o600 {
		t.Error(info, err)
	}
	copied := d.bin.Write("claude.json", token)
	lacks(t, d.OK("tool", "call", "read_file", fmt.Sprintf(`{"path":%q}`, copied))+d.OK("mcp", "status", "--json")+d.OK("mcp", "rotate"), token)
	contains(t, d.ask("POST", "/mcp", initializeMCP, "Authorization", "Bearer "+token), "401")
	contains(t, d.ask("POST", "/mcp", initializeMCP), "200")
	if d.onDisk(t, token) || d.onDisk(t, d.MCPToken()) {
		t.Error("a token is in a log")
	}
}

func TestMCPOverHTTPBoundsSessionsAndOpenRequests(t *testing.T) {
	d := newMCPDesktop(t, "http", statefulMCP)
	d.OK("mcp", "status")
	sessions := make([]string, 257)
	for i := range sessions {
		response, err := d.send("POST", "/mcp", strings.NewReader(initializeMCP))
		testenv.Must(t, err)
		_, _ = io.Copy(io.Discard, response.Body)
		response.Body.Close()
		sessions[i] = response.Header.Get("Mcp-Session-Id")
	}
	product.Eventually(t, "the quietest session went", func() bool {
		return strings.HasPrefix(d.ask("POST", "/mcp", "{}", "Mcp-Session-Id", sessions[0]), "404")
	})
	for _, session := range sessions[1:] {
		product.Eventually(t, "a stream opened", func() bool {
			stream, err := d.send("GET", "/mcp", nil, "Mcp-Session-Id", session)
			testenv.Must(t, err)
			t.Cleanup(func() { stream.Body.Close() })
			return stream.StatusCode == http.StatusOK
		})
	}
	contains(t, d.ask("POST", "/mcp", initializeMCP), "429")
	contains(t, d.ask("GET", "/health", ""), "200")
	d.OK("stop")
}

func TestATakenPortDisturbsNothingElseAndAStopLasts(t *testing.T) {
	d := newMCPDesktop(t, "stdio", statelessMCP)
	other, err := net.Listen("tcp4", fmt.Sprintf("127.0.0.1:%d", d.port))
	testenv.Must(t, err)
	defer other.Close()
	d.Fails(fmt.Sprintf("another program has port %d", d.port), "mcp", "status")
	contains(t, d.Pipe("", "doctor").Stdout, "server.port")
	d.attach("agent", nil).ok("omarchy_theme", `{}`)
	other.Close()
	contains(t, d.OK("mcp", "restart"), fmt.Sprintf("127.0.0.1:%d/mcp", d.port))

	serves := func() bool { return d.ask("GET", "/health", "") != "0" }
	for _, verb := range []string{"stop", "start"} {
		d.OK("mcp", verb)
		d.OK("stop")
		if r := d.Pipe("", "mcp", "status"); (r.Status == 0) != (verb == "start") || serves() != (verb == "start") {
			t.Errorf("after %s: %+v", verb, r)
		}
	}
	d.Configure("mcp.http = false")
	product.Eventually(t, "the listener closed", func() bool { return !serves() })
}

func TestTheTokenGoesToAPipeOrTheClipboardAndNeverToTheScreen(t *testing.T) {
	d := newMCPDesktop(t, "http", statelessMCP, func(b *testenv.Bin) {
		b.Link("cat")
		b.Script("wl-copy", `echo "$@" >"$HOME/argv"; cat >"$HOME/clipboard"`)
	})
	token := d.MCPToken()
	for _, app := range product.JSON[api.MCPStatus](d.Otomo, "mcp", "status").Setups {
		contains(t, d.OK("mcp", "config", app.ID, "--http"), token, fmt.Sprint(d.port))
		lacks(t, d.OK("mcp", "config", app.Title), token)
	}
	term := d.Terminal("mcp", "config", "codex", "--http", "--json")
	term.Expect("on the clipboard")
	term.Wait()
	lacks(t, term.Screen()+read(t, d.Dir+"/argv"), token)
	contains(t, read(t, d.Dir+"/argv")+read(t, d.Dir+"/clipboard"), "--sensitive", token)
	d.Fails("the clients are claude, codex", "mcp", "config", "vim")
	d.Fails(`did you mean "status"`, "mcp", "statsu")
}

func TestImportBringsOverWhatRestrictsAndDoctorPointsToIt(t *testing.T) {
	d := newMCPDesktop(t, "stdio", statelessMCP)
	d.Fails("there are no settings", "mcp", "import")
	d.Configure("# mine\n[policy]\ndeny = ['git push']")
	d.bin.Write(".config/omarchy/mcp/config.toml", "\ufeff[tools]\r\ndisabled = ['omarchy_screenshot']\r\n[policy]\r\ndeny = ['Git  push', 'omarchy launch browser']\r\nallow = ['omarchy system reboot']\r\n")
	rules := d.bin.Write(".config/omarchy/mcp/permissions.json", `{"permissions":{"deny":[{"kind":"route"}]}}`)
	d.Fails("permissions.json, so nothing is imported", "mcp", "import")
	testenv.Must(t, os.WriteFile(rules, []byte(`{"permissions":{"deny":[{"kind":"route","matcher":"omarchy theme *"}]}}`), 0o600))

	contains(t, d.OK("mcp", "import", "--dry-run"), "Would add", "omarchy theme")
	contains(t, d.Pipe("", "doctor").Stdout, "2 deny rules and 1 disabled tool", "otomo mcp import")
	contains(t, d.OK("mcp", "import"), "Not brought over", "omarchy system reboot")
	contains(t, read(t, d.Dirs.ConfigFile()), "# mine", `["git push", "omarchy launch browser", "omarchy theme"]`)
	c := d.attach("agent", nil)
	c.fails("omarchy_theme", `{"action":"set","name":"Nord"}`, "denies")
	c.fails("omarchy_screenshot", `{}`, "switched off")
	c.fails("omarchy_run", rebootArgs, "needs approval")
	contains(t, d.OK("mcp", "import")+d.Pipe("", "doctor").Stdout, "No deny rule or disabled tool is left", "nothing is left to import")
}
