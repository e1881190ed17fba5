package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"otomo/internal/desktop/session"
	"otomo/internal/sys/keys"
	"otomo/internal/sys/ledger"
	"otomo/internal/sys/proc"
)

const pluginID = "otomo.assistant"

func (in *installer) allCommand() *cobra.Command {
	var data, yes bool
	cmd := command("all", "Everything that Otomo put outside its own folders, and the plugin", 0, 0, in.run(func(ctx context.Context, _ []string) (job, error) {
		j, err := in.planAll(ctx, data)
		if yes {
			j.question = ""
		}
		return j, err
	}))
	cmd.Flags().BoolVar(&data, "data", false, "also delete your settings, keys, history, memory, snapshots and backups")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}

func (in *installer) planAll(ctx context.Context, data bool) (j job, err error) {
	sets, err := in.ledger.Installed("")
	if err != nil {
		return j, err
	}
	if j.plan, err = in.ledger.Plan(in.opts, sets...); err != nil {
		return j, err
	}
	j.question, j.apply = "Remove Otomo?", j.plan.Apply
	if slices.ContainsFunc(j.plan.Changes, func(c ledger.Change) bool { return c.Action == ledger.Skip }) {
		j.result.Notes = []string{"What was skipped may still call Otomo, so the plugin, the binary and your data stay. Mend it, and run this again."}
		return j, nil
	}

	plugin := filepath.Join(in.dirs.Home, ".config/omarchy/plugins", pluginID)
	folders := []string{plugin, filepath.Join(in.dirs.Home, ".local/lib/otomo")}
	if data {
		j.question = "Remove Otomo, and delete all its data and keys for good?"
		folders = append(folders, in.dirs.Config, in.dirs.Data, in.dirs.State, in.dirs.Scratch(), in.dirs.Agents())
	} else {
		j.result.Notes = []string{"Your settings and data stay in " + strings.Join([]string{in.short(in.dirs.Config), in.short(in.dirs.Data), in.short(in.dirs.State)}, ", ") + "."}
	}
	folders = slices.DeleteFunc(folders, func(dir string) bool {
		_, err := os.Lstat(dir)
		return err != nil
	})
	j.folders = len(folders)
	for _, dir := range folders {
		j.plan.Changes = append(j.plan.Changes, ledger.Change{Set: "all", Path: dir + "/", Action: ledger.Remove})
	}
	j.apply = func() error {
		desktop := session.New(os.Environ())
		defer desktop.Close()
		// The plugin goes first, or it would start the daemon again.
		if slices.Contains(folders, plugin) {
			if _, err := proc.NewRunner(desktop.Environ).Output(ctx, proc.Cmd{Argv: []string{"omarchy", "plugin", "remove", pluginID, "--yes"}}); err != nil {
				return fmt.Errorf("removing the plugin: %w", err)
			}
		}
		if _, err := in.stop(ctx); err != nil {
			return err
		}
		if err := j.plan.Apply(); err != nil {
			return err
		}
		if data {
			if err := keys.Purge(ctx, desktop.Bus); err != nil {
				return err
			}
		}
		var failures []error
		for _, dir := range folders {
			failures = append(failures, os.RemoveAll(dir))
		}
		return errors.Join(failures...)
	}
	return j, nil
}
