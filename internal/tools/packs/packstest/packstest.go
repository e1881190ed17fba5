// Package packstest stands in for the hey and basecamp programs.
package packstest

import (
	"os"
	"path/filepath"
	"strings"

	"otomo/internal/sys/proc"
	"otomo/internal/testenv"
)

// A Program answers in the envelope of the real one, and notes how it was run.
type Program struct {
	bin *testenv.Bin
	dir string
}

// A Call is one run: the arguments with spaces between them, and the input.
type Call struct{ Args, Stdin string }

// Install puts a program on the path that is signed in, and has no data.
func Install(bin *testenv.Bin, name string) *Program {
	p := &Program{bin: bin, dir: bin.T().TempDir()}
	bin.Link("cat")
	bin.Script(name, "cd "+proc.Quote(p.dir)+`
printf '%s\037%s\036' "$*" "$(cat)" >> calls
printf '{"ok":true,"summary":"Done","data":'; cat "$2 $3" 2>/dev/null || printf '[]'; echo '}'`)
	p.Answer("auth status", `{"authenticated":true}`)
	return p
}

// Answer sets the data for a command, given by its first two words.
func (p *Program) Answer(command, data string) {
	testenv.Must(p.bin.T(), os.WriteFile(filepath.Join(p.dir, command), []byte(data), 0o600))
}

// Calls returns the runs since it was last called.
func (p *Program) Calls() (calls []Call) {
	path := filepath.Join(p.dir, "calls")
	noted, _ := os.ReadFile(path) // there is none before the first run
	testenv.Must(p.bin.T(), os.RemoveAll(path))
	for record := range strings.SplitSeq(string(noted), "\x1e") {
		if args, stdin, ok := strings.Cut(record, "\x1f"); ok {
			calls = append(calls, Call{args, stdin})
		}
	}
	return calls
}
