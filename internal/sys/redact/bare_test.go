package redact

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestACodeInUnfamiliarWordsIsErasedAndItsLookAlikesStay(t *testing.T) {
	cases, err := os.ReadFile("testdata/unfamiliar.txt")
	if err != nil {
		t.Fatal(err)
	}
	secret := regexp.MustCompile(`«.*»`)
	for line := range strings.SplitSeq(strings.TrimSpace(string(cases)), "\n") {
		if line[0] == '#' {
			continue
		}
		title, body, _ := strings.Cut(strings.NewReplacer("«", "", "»", "").Replace(line), "|")
		title, body = Message(title, body)
		if got := title + "|" + body; got != secret.ReplaceAllLiteralString(line, Mark) {
			t.Errorf("%s became %s", line, got)
		}
	}
}
