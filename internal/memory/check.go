package memory

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"otomo/internal/sys/redact"
	"otomo/internal/sys/text"
)

// maxFact is the longest fact, in characters.
const maxFact = 1000

// talk matches the ways to speak of a credential without giving it, which the
// redactor, made for logs, erases to be safe.
var talk = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:secretar|tokeni[sz]|password +(?:manager|store|prompt|policy|reset|field|hash|log|auth)|` +
		`(?:password +)?(?:is|are) +(?:(?:in|at|on|under|not|never|stored|kept|saved|read|set|needed|required) |\$[A-Z_]+\b|~/))`)
})

// Check returns a fact's text as it would be saved, on one clean line, or the
// reason why it would not be.
func Check(fact string) (string, error) {
	if n := utf8.RuneCountInString(fact); n > maxFact {
		return "", fmt.Errorf("a fact can be %d characters long, and this has %d: shorten or split it", maxFact, n)
	}
	line := strings.Join(strings.Fields(text.Clean(strings.ReplaceAll(fact, "\r", " "))), " ")
	if line == "" {
		return "", errors.New("the fact is empty")
	}
	if rest := talk().ReplaceAllString(line, "- "); redact.Credentials(line) != line || redact.Secrets(rest) != rest {
		return "", errors.New("this looks like a password or key, and saved facts are sent to the model: keep it in a password manager")
	}
	return line, nil
}
