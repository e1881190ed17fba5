package acp

import (
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"otomo/internal/sys/atomicfile"
	"otomo/internal/sys/proc"
)

// OpenCode asks about the programs in a line, so it runs one that names none, such
// as "> file", unasked. Its shell is therefore this script, which runs a line only
// if Otomo has left a ticket that holds it, and uses the ticket up.
const ticketShell = `#!%s
for ticket in %s/*; do
  [[ -s $ticket ]] || continue
  IFS= read -rd '' approved <"$ticket"
  if [[ $# == 2 && $1 == -c && $2 == "$approved" ]]; then
    : >"$ticket"
    exec "$BASH" "$@"
  fi
done
echo "Not run: the user was not asked about this line. Write it so that it names a program." >&2
exit 126
`

func tickets(dir string) string { return filepath.Join(dir, ".tickets") }

// installShell writes the script, under the name by which OpenCode knows its syntax.
func installShell(runner *proc.Runner, dir string) (string, error) {
	bash, err := runner.Find("bash")
	script := filepath.Join(dir, "bash")
	if err != nil {
		return "", err
	}
	return script, errors.Join(os.RemoveAll(tickets(dir)), atomicfile.Write(script, fmt.Appendf(nil, ticketShell, bash, proc.Quote(tickets(dir))), 0o700))
}

// admit lets an approved call past the agent's shell, and reports whether it could.
func (a *agent) admit(call ToolCall) bool {
	if !a.ticketed {
		return true
	}
	err := errors.Join(os.MkdirAll(tickets(a.dir), 0o700), os.WriteFile(filepath.Join(tickets(a.dir), rand.Text()), []byte(call.Command()), 0o600))
	if err != nil {
		slog.Warn("an approved command cannot be passed on", "error", err)
	}
	return err == nil
}

func (a *agent) voidTickets() {
	if a.ticketed {
		os.RemoveAll(tickets(a.dir))
	}
}
