package intake

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"otomo/internal/testenv"
)

type verdict struct {
	Source, Conversation     string
	Protected, Secret, Noise bool
}

func verdictOn(it Item) verdict {
	return verdict{it.Source, it.Conversation, it.Protected, it.Secret, it.Noise}
}

func lines(t testing.TB, path string) []string {
	content, err := os.ReadFile(path)
	testenv.Must(t, err)
	return strings.Split(strings.TrimSpace(string(content)), "\n")
}

// sent builds a notification from the first three fields of a line of testdata/cases.txt.
func sent(sender, summary, body string) Notification {
	if host, ok := strings.CutPrefix(sender, "@"); ok {
		sender, body = "Chromium,chromium", fmt.Sprintf("<a href=\"https://%s/\">%[1]s</a>\n\n%s", host, body)
	} else if sender == "phone" {
		sender = "KDE Connect,org.kde.kdeconnect.daemon,x-kde-origin-name=Phone"
	}
	parts := append(strings.Split(sender, ","), "")
	n := Notification{App: parts[0], Summary: summary, Body: body, Hints: map[string]string{"desktop-entry": parts[1]}}
	for _, hint := range parts[2:] {
		name, value, _ := strings.Cut(hint, "=")
		n.Hints[name] = value
	}
	return n
}

func TestEachSenderIsToldFromItsOwnShape(t *testing.T) {
	for _, line := range lines(t, "testdata/notifications.jsonl") {
		var sample struct {
			Case   string
			Expect verdict
		}
		testenv.Must(t, json.Unmarshal([]byte(line), &sample))
		for n, err := range Read(strings.NewReader(line)) {
			testenv.Must(t, err)
			if got := verdictOn(Classify(n)); got != sample.Expect {
				t.Errorf("%s: got %+v, want %+v", sample.Case, got, sample.Expect)
			}
		}
	}
}

func TestSourcesSecretsAndNoiseAreToldInManyLanguages(t *testing.T) {
	secrets, digits, tags := regexp.MustCompile(`«(.*?)»`), regexp.MustCompile(`\d{3,}`), regexp.MustCompile(`</?b>`)
	unescape := strings.NewReplacer(`\n`, "\n", `\u2068`, "\u2068", `\u2069`, "\u2069", `\u200b`, "\u200b", "«", "", "»", "")
	for _, line := range lines(t, "testdata/cases.txt") {
		if line == "" || line[0] == '#' {
			continue
		}
		f := strings.Split(line, "|")
		for i := range f {
			f[i] = strings.TrimSpace(f[i])
		}
		it := Classify(sent(f[0], unescape.Replace(f[1]), unescape.Replace(f[2])))
		kept, err := json.Marshal(it)
		testenv.Must(t, err)
		want := verdict{f[3], f[4], strings.Contains(f[5], "protected"), strings.Contains(line, "«"), strings.Contains(f[5], "noise")}
		right := verdictOn(it) == want
		for _, secret := range secrets.FindAllStringSubmatch(line, -1) {
			for part := range strings.FieldsSeq(tags.ReplaceAllString(secret[1], "")) {
				right = right && !strings.Contains(string(kept)+it.Body, part)
			}
		}
		for _, number := range digits.FindAllString(secrets.ReplaceAllString(strings.ReplaceAll(f[1]+" "+f[2], `\u206`, ""), ""), -1) {
			right = right && strings.Contains(string(kept), number)
		}
		if !right {
			t.Errorf("%s\n got %s", line, kept)
		}
	}
}
