package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"otomo"
	"otomo/internal/api"
)

func (a *app) startCommand() *cobra.Command {
	return command("start", "Start the daemon, in place of any that an update left behind", 0, 0, func(ctx context.Context, _ []string) error {
		if err := a.stopOutdated(ctx); err != nil {
			return err
		}
		status, err := call(ctx, a, api.GetStatus, api.None{})
		if err != nil {
			return err
		}
		return a.show(status, func() { printStatus(status) })
	})
}

func (a *app) stopOutdated(ctx context.Context) error {
	client, err := api.Dial(a.dirs.Socket(), nil)
	if err != nil {
		return nil // none is running
	}
	defer client.Close()
	status, err := api.GetStatus.CallPromptly(ctx, client, api.None{})
	if errors.Is(err, api.ErrGone) {
		return nil
	} else if err != nil {
		return err
	}
	if status.Version == otomo.Version() && !builtBeforeUs(status.PID) {
		return nil
	}
	_, err = a.stop(ctx)
	return err
}

// builtBeforeUs tells two builds of one version apart.
func builtBeforeUs(pid int) bool {
	theirs, err := os.Stat(fmt.Sprintf("/proc/%d/exe", pid))
	if err != nil {
		return false
	}
	ours, err := os.Stat("/proc/self/exe")
	return err == nil && theirs.ModTime().Before(ours.ModTime())
}
