package redact

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestACodeInUnfamiliarWordsIsErasedAndItsLookAlikesStay(t *testing.T) {
	// The rule is not fitted to these cases, so that they go on measuring it.
	const mostLeaked, mostLost = 3, 1
	cases, err := os.ReadFile("testdata/unfamiliar.txt")
	if err != nil {
		t.Fatal(err)
	}
	secret := regexp.MustCompile(`«.*»`)
	var leaked, lost []string
	for line := range strings.SplitSeq(strings.TrimSpace(string(cases)), "\n") {
		if line[0] == '#' {
			continue
		}
		title, body, _ := strings.Cut(strings.NewReplacer("«", "", "»", "").Replace(line), "|")
		title, body = Message(title, body)
		switch got := title + "|" + body; {
		case got == secret.ReplaceAllLiteralString(line, Mark):
		case secret.MatchString(line):
			leaked = append(leaked, got)
		default:
			lost = append(lost, got)
		}
	}
	if len(leaked) > mostLeaked || len(lost) > mostLost {
		t.Errorf("%d leaked: %q\n%d lost: %q", len(leaked), leaked, len(lost), lost)
	}
}
