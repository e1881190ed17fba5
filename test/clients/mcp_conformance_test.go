package clients

import (
	"bytes"
	"fmt"
	"io"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"otomo/internal/desktop/omarchy/omarchytest"
	"otomo/internal/sys/proc"
	"otomo/internal/testenv"
	"otomo/test/product"
)

// needFixtures are the checks of server-stateless that call the suite's own test tools.
const needFixtures = `server:
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400
  - server-stateless:sep-2575-http-server-no-independent-requests-on-stream
  - server-stateless:sep-2575-server-no-log-without-loglevel
  - server-stateless:sep-2575-server-sends-tools-list-changed-on-subscription
`

// The scenarios left out need those tools, prompts or resources too, or an extension.
func TestTheApplicableConformanceScenariosPass(t *testing.T) {
	const both = "tools-list resources-list prompts-list completion-complete dns-rebinding-protection server-sse-multiple-streams "
	for revision, scenarios := range map[string]string{
		"2025-11-25": both + "server-initialize ping logging-set-level server-session-lifecycle",
		"2026-07-28": both + "server-stateless caching sep-2164-resource-not-found http-header-validation input-required-result-unsupported-methods",
	} {
		t.Run(revision, func(t *testing.T) {
			t.Parallel()
			bin := testenv.NewBin(t)
			Link(bin, "conformance")
			omarchytest.Install(bin)
			o := product.New(t, Otomo(t), bin.Env)
			endpoint := withToken(t, o, o.ServeMCP())
			for scenario := range strings.FieldsSeq(scenarios) {
				argv := []string{"conformance", "server", "--url", endpoint, "--spec-version", revision, "--scenario", scenario}
				if scenario == "server-stateless" {
					argv = append(argv, "--expected-failures", bin.Write("expected.yml", needFixtures))
				}
				Try(t, func(t testing.TB) {
					res, err := bin.Runner().Run(t.Context(), proc.Cmd{Argv: argv, Dir: bin.Home, Timeout: patience})
					testenv.Must(t, err)
					if res.ExitCode != 0 || !strings.Contains(string(res.Stdout), "SUCCESS") {
						t.Errorf("%s:\n%s\n%s", scenario, res.Stdout, res.Stderr)
					}
				})
			}
		})
	}
}

// withToken returns the URL of a proxy that adds the token, which the suite cannot send.
// A Host or Origin that names the proxy names the daemon; any other goes as it came.
func withToken(t *testing.T, o *product.Otomo, port int) string {
	o.OK("mcp", "status")
	token, daemon := o.MCPToken(), fmt.Sprintf("127.0.0.1:%d", port)
	proxy := httptest.NewUnstartedServer(nil)
	rename := strings.NewReplacer(proxy.Listener.Addr().String(), daemon).Replace
	proxy.Config.Handler = &httputil.ReverseProxy{FlushInterval: -1, Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: daemon})
		// An early answer closes the incoming body, and a transport that still reads it then drops the connection.
		if r.Out.Body != nil {
			body, _ := io.ReadAll(r.Out.Body) // a broken one fails its scenario
			r.Out.Body = io.NopCloser(bytes.NewReader(body))
		}
		r.Out.Host = rename(r.In.Host)
		r.Out.Header.Set("Authorization", "Bearer "+token)
		if origin := r.In.Header.Get("Origin"); origin != "" {
			r.Out.Header.Set("Origin", rename(origin))
		}
	}}
	proxy.Start()
	t.Cleanup(proxy.Close)
	return proxy.URL + "/mcp"
}
