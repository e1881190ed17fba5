package ledger

import (
	"errors"
	"strings"
)

const bom = "\ufeff"

// checkText refuses UTF-16, in which what we add would be garbage.
func checkText(text string) error {
	if strings.ContainsRune(text, 0) {
		return errors.New("it is not UTF-8 text; save it as that")
	}
	return nil
}

// isBlank reports whether text holds only what JSON calls white space.
func isBlank(text string) bool { return strings.Trim(strings.TrimPrefix(text, bom), " \t\r\n") == "" }

func lineEnd(text string) string {
	if first, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(first, "\r") {
		return "\r\n"
	}
	return "\n"
}
