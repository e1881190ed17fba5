package proc

import (
	"fmt"
	"path/filepath"
	"time"
)

// Launch is [Runner.Detach] for a program that either fails soon or goes on to
// open something. It waits up to grace, and a non-zero exit in that time is an error.
func (r *Runner) Launch(c Cmd, grace time.Duration) error {
	p, err := r.Detach(c)
	if err != nil {
		return err
	}
	select {
	case code := <-p.Exit:
		if code != 0 {
			return fmt.Errorf("%s failed with status %d", filepath.Base(c.Argv[0]), code)
		}
	case <-time.After(grace):
	}
	return nil
}
