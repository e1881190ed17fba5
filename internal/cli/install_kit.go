package cli

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"otomo/internal/desktop/onpath"
	"otomo/internal/kit/clients"
	"otomo/internal/kit/setup"
	"otomo/internal/sys/proc"
)

func (in *installer) kitCommand() *cobra.Command {
	var choice setup.Choice
	var yes bool
	plan := func(_ context.Context, names []string) (j job, err error) {
		machine := setup.Machine{Home: in.dirs.Home, Runner: proc.NewRunner(os.Environ), Ledger: in.ledger}
		if machine.Binary, err = onpath.Binary(in.dirs.Home, os.Getenv("PATH")); err != nil && !in.opts.Remove {
			return j, err
		}
		if choice.Clients = names; in.target != "" {
			if choice.Target, err = in.folder(); err != nil {
				return j, err
			}
		}
		kit, err := machine.Plan(choice, in.opts)
		if err != nil {
			return j, err
		}
		if j.plan, j.apply = kit.Plan, kit.Apply; !in.dryRun {
			j.result.Notes = kit.Notes
		}
		if len(kit.Live) > 0 && !yes {
			j.question = "Change your settings for " + strings.Join(kit.Live, ", ") + "?"
		}
		return j, nil
	}
	cmd := command("kit [CLIENT...]", "Hooks and rules for coding agents: "+strings.Join(clients.Names(), ", "), 0, -1, in.run(plan))
	cmd.ValidArgsFunction = cobra.FixedCompletions(clients.Names(), cobra.ShellCompDirectiveNoFileComp)
	cmd.Flags().StringVar(&in.target, "target", "", "a `folder` in place of your home, or one client's own folder")
	cmd.Flags().StringSliceVar(&choice.Profiles, "profile", nil, "only this omp profile, which is made if it is missing (repeatable)")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask before changing a live profile")
	return cmd
}
