package apps

import (
	"strings"
	"time"

	"otomo/internal/sys/proc"
)

// Browse opens a web address in the user's browser.
func Browse(runner *proc.Runner, address string) error {
	opener := "omarchy-launch-browser"
	if _, err := runner.Find(opener); err != nil {
		opener = "xdg-open"
	}
	// Omarchy's script rewrites "--private", and its launcher "${NAME}", wherever they stand.
	address = strings.NewReplacer("--private", "-%2Dprivate", "${", "$%7B").Replace(address)
	return runner.Launch(proc.Cmd{Argv: []string{opener, address}}, time.Second)
}
