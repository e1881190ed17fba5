package trim

import (
	"strings"
	"testing"
)

func FuzzFold(f *testing.F) {
	f.Add("pytest -q", strings.Repeat("tests/a.py::b PASSED [ 5%]\r\n", 80)+"FAILED c", true)
	f.Add("npm ci | tee log", strings.Repeat("\x1b[1mnpm warn deprecated a@1\n", 80), false)
	f.Fuzz(func(t *testing.T, command, output string, failed bool) {
		if short, folded := Fold(command, output, failed); folded && len(short) >= len(output) {
			t.Errorf("folding made %d bytes of %d", len(short), len(output))
		}
	})
}
