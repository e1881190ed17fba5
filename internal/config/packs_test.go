package config

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"otomo/internal/testenv"
)

func TestPacksAndServersAreChecked(t *testing.T) {
	const server = "[mcp_servers.a]\n"
	for source, want := range map[string]string{
		"packs.signal_url = 'http://127.0.0.1:8080/'":          "",
		"packs.signal_url = 'http://[::1]:8080'":               "",
		"packs.signal_url = 'http://LOCALHOST'":                "",
		"packs.signal_url = 'http://localhost.example'":        "on this machine",
		"packs.signal_url = 'http://localhost@bridge.example'": "on this machine",
		"packs.signal_url = 'http://127.0.0.1:8080/v2'":        "no path",
		"packs.signal_url = 'http://127.0.0.1:8080?'":          "no path",
		"packs.signal_number = '+1 (555) 010-2030'":            "",
		"packs.signal_number = '0555 010 2030'":                "country code",
		"packs.files_root = 'Documents'":                       "must begin with / or ~/",
		"packs.trusted_projects = ['.']":                       "must begin with / or ~/",
		server + "command = 'x'\nenv = {A_B = 'c'}":            "",
		server + "command = '~/my tools/x'":                    "",
		server + "url = 'https://a.example'\nheaders.X-Y='z'":  "",
		server + "args = []":                                   "line 1: mcp_servers.a.command is missing",
		server + "command = 'npx -y thing'":                    "goes in args",
		server + "command = 'x'\nurl = 'https://a.example'":    "line 3: mcp_servers.a.url cannot go with command",
		server + "url = 'a.example'":                           "not an http or https URL",
		server + "comand = 'x'":                                `did you mean "mcp_servers.a.command"`,
		"mcp_servers.a__b.command = 'x'":                       "needs a name",
	} {
		if _, err := parse("", []byte(source)); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
}

func TestAServersCredentialsAreKnownAndNotListed(t *testing.T) {
	cfg, err := parse("", []byte(`mcp_servers.a = {url = 'https://a.example', headers = {Authorization = 'Bearer 0123456789ab', Accept = 'application/json'}}`))
	testenv.Must(t, err)
	if got := cfg.MCPServers.Secrets(); !slices.Equal(got, []string{"0123456789ab"}) {
		t.Errorf("secrets: %v", got)
	}
	if keys := strings.Join(cfg.Keys(), " "); !strings.Contains(keys, "mcp_servers.a.url") || strings.Contains(keys, "headers") || strings.Contains(keys, "mcp_servers.openai") {
		t.Errorf("keys: %s", keys)
	}
}
