package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"otomo/internal/api"
	"otomo/internal/testenv"
	"otomo/test/product"
)

func TestEverySourceStartsOffAndAFailedOneIsNeverNothingNew(t *testing.T) {
	w := newWorld(t)
	var names []string
	for _, s := range product.JSON[[]api.Source](w.Otomo, "source", "list") {
		if names = append(names, s.Name); s.Enabled || s.Health != api.SourceOff || len(s.Categories) == 0 || len(s.Permissions) == 0 {
			t.Errorf("%+v", s)
		}
	}
	if got := strings.Join(names, " "); got != "crashes updates power disk network units herdr github feeds calendar" {
		t.Error(got)
	}
	contains(t, w.OK("source", "check", "disk"), "% full")
	contains(t, w.OK("source", "show", "disk"), "Health: off", "Low space", "Permissions")

	w.Fails("github is on, but its sync failed: gh is not installed", "source", "enable", "github")
	contains(t, w.OK("source"), "failed", "gh is not installed")
	made := w.Pipe("", "digest")
	contains(t, made.Stdout+made.Stderr, "github could not be checked: gh is not installed")
	contains(t, w.Pipe("", "doctor").Stdout, "github: gh is not installed")
	w.OK("source", "disable", "github")
	lacks(t, w.OK("digest", "status"), "github")
}

func TestAFeedWithASecretAddressReachesADigestAndGoesOnAfterARestart(t *testing.T) {
	const token = "9e2b7c41d0a86f35c1"
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(out, "<rss><channel><title>Tarn</title><item><title>New slates</title><pubDate>%s</pubDate></item></channel></rss>", time.Now().Add(-time.Hour).Format(time.RFC1123Z))
	}))
	t.Cleanup(server.Close)
	w := newWorld(t)
	w.Configure("digest.automatic = false")
	contains(t, w.Pipe(server.URL+"/feed?key="+token+"\r\n", "source", "add", "feeds").Stdout, "feeds: off")
	w.OK("source", "enable", "feeds")
	contains(t, w.OK("digest"), "Tarn: New slates")
	w.OK("stop")
	contains(t, w.OK("source", "sync", "feeds"), "0 new items")
	lacks(t, w.OK("source", "show", "feeds", "--json"), token)
	w.OK("source", "remove", "feeds", "Tarn")
	if w.onDisk(t, token) {
		t.Error("the address is still on the disk")
	}
}

func TestAddSourceHandsOverTheDescriptionAndTheAgentsConnectorIsInstalledOff(t *testing.T) {
	w := newWorld(t, func(bin *testenv.Bin) {
		bin.Sandbox()
		bin.Script("omarchy-default-agent", "echo claude")
		bin.Script("omarchy", `printf '%s' "$3" >"$HOME/launched"`)
	})
	launched := filepath.Join(w.bin.Home, "launched")
	contains(t, w.Fails("nothing was changed", "source", "build", "pond levels").Stderr, "pond levels", "source validate")
	if exists(launched) {
		t.Fatal("the agent was started unconfirmed")
	}
	contains(t, w.Pipe("", "source", "build", "--yes", "pond $(levels)").Stdout, "Started claude.")
	product.Eventually(t, "the agent starts", func() bool { return exists(launched) && strings.Contains(read(t, launched), "claim") })
	words := strings.Fields(read(t, launched))
	contains(t, w.OK("digest", "claim", words[len(words)-1]), "pond $(levels)", "source skill")
	contains(t, w.OK("source", "skill"), "name: otomo-connector")

	w.bin.Write("pond/connector.json", `{"protocol": 1, "id": "pond", "name": "Pond", "description": "Water levels.", "run": "run",
		"categories": [{"id": "level", "label": "Levels"}], "fields": [{"id": "token", "label": "Token", "secret": true}]}`)
	w.bin.Write("pond/mock.json", `{"config": {"token": "made-up"}}`)
	testenv.Must(t, os.Chmod(w.bin.Write("pond/run", `#!/bin/sh
echo '{"type": "item", "id": "1", "category": "level", "time": "2099-01-01T00:00:00Z", "title": "High water"}'; echo '{"type": "done"}'`), 0o755))
	contains(t, w.OK("source", "install", "pond"), "installed, and off")
	w.Fails("leave the secret out", "source", "set", "pond", "token", "on-the-command-line")
	contains(t, w.Pipe("pond-secret\n", "source", "set", "pond", "token").Stdout, "pond: off")
	w.OK("source", "enable", "pond")
	contains(t, w.OK("digest", "evidence"), "High water")
	w.Fails("nothing was changed", "source", "delete", "pond")
	w.OK("source", "delete", "--yes", "pond")
	if w.onDisk(t, "pond-secret") || exists(w.Dirs.Data+"/connectors/pond") {
		t.Error("the connector or its secret was left behind")
	}
}

func TestTheConnectorSkillGoesToTheAgentsThatAreThereAndComesOutExactly(t *testing.T) {
	w := newWorld(t)
	w.bin.Write(".claude/settings.json", "{}")
	before := fmt.Sprint(testenv.Tree(t, w.bin.Home+"/.claude"))
	contains(t, w.OK("source", "skill", "install"), "~/.agents/skills, ~/.claude/skills.")
	contains(t, read(t, w.bin.Home+"/.claude/skills/otomo-connector/SKILL.md"), "Writing an Otomo connector")
	w.OK("source", "skill", "uninstall")
	if fmt.Sprint(testenv.Tree(t, w.bin.Home+"/.claude")) != before || exists(w.bin.Home+"/.agents") {
		t.Error("something was left behind")
	}
}
