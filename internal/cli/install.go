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

	"otomo/internal/api"
	"otomo/internal/desktop/hotkeys"
	"otomo/internal/desktop/onpath"
	"otomo/internal/desktop/session"
	"otomo/internal/sys/fspath"
	"otomo/internal/sys/ledger"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
)

// An installer is one run of `otomo install` or `otomo uninstall`.
type installer struct {
	*app
	ledger *ledger.Ledger
	opts   ledger.Options
	dryRun bool
	target string
}

// A job is a planned install.
type job struct {
	plan   *ledger.Plan
	result api.InstallResult
	apply  func() error
	// question, if there is one, must be answered with yes first.
	question string
	// files and folders count what apply deletes, beside the plan's own.
	files, folders int
}

func (j job) idle() bool { return j.plan.Writes()+j.files+j.folders == 0 }

func (a *app) installCommands() []*cobra.Command {
	socket := command("socket", "Print where the daemon listens, for the launcher", 0, 0, func(context.Context, []string) error {
		return a.show(a.dirs.Socket(), func() { stdout.Println(a.dirs.Socket()) })
	})
	socket.Hidden = true
	return []*cobra.Command{
		a.installCommand("install", "Add hotkeys, the otomo command, the browser companion, or the kit for coding agents", false),
		a.installCommand("uninstall", "Take back exactly what install added", true),
		socket,
	}
}

func (a *app) installCommand(verb, short string, remove bool) *cobra.Command {
	in := &installer{app: a, ledger: ledger.New(a.dirs.Data), opts: ledger.Options{Remove: remove}}
	keys := command("hotkeys", "Otomo's key bindings, in Hyprland's bindings.lua", 0, 0, in.run(in.planHotkeys))
	keys.Flags().StringVar(&in.target, "target", "", "the `folder` that holds bindings.lua (default ~/.config/hypr)")
	parts := []*cobra.Command{
		keys,
		command("path", "The otomo command, in ~/.local/bin", 0, 0, in.run(in.planPath)),
		command("browser", "The extension that clips parts of pages, for each browser that you have", 0, 0, in.run(in.planBrowser)),
		in.kitCommand(),
	}
	if remove {
		parts = append(parts, in.allCommand())
	}

	parent := command(verb+" WHAT", short, 0, 0, nil)
	parent.RunE = func(*cobra.Command, []string) error { return fmt.Errorf("say what to %s: %s", verb, choices(parent)) }
	parent.PersistentFlags().BoolVar(&in.dryRun, "dry-run", false, "show the plan, and change nothing")
	parent.PersistentFlags().BoolVar(&in.opts.Force, "force", false, "override what you changed or already had, after a backup")
	parent.AddCommand(parts...)
	return parent
}

// folder makes --target absolute, also where the shell left its tilde alone.
func (in *installer) folder() (string, error) {
	return filepath.Abs(fspath.Expand(in.dirs.Home, in.target))
}

func (in *installer) planHotkeys(ctx context.Context, _ []string) (j job, err error) {
	keys := hotkeys.New(in.ledger, in.dirs.Home, proc.NewRunner(session.New(os.Environ()).Environ).Getenv)
	if in.target != "" {
		if keys.Dir, err = in.folder(); err != nil {
			return j, err
		}
	}
	if j.plan, j.result.Hotkeys, err = keys.Plan(ctx, in.opts); err != nil {
		return j, err
	}
	j.apply = func() error { return keys.Apply(ctx, j.plan, j.result.Hotkeys) }
	if slices.ContainsFunc(j.result.Hotkeys, func(k hotkeys.Key) bool { return k.TakenBy != "" }) {
		j.result.Notes = []string{"--force takes over a chord that is in use."}
	}
	return j, nil
}

func (in *installer) planPath(context.Context, []string) (j job, err error) {
	if j.plan, err = onpath.Plan(in.ledger, in.dirs.Home, os.Getenv("PATH"), in.opts); err != nil {
		return j, err
	}
	j.apply = j.plan.Apply
	if !in.opts.Remove && !onpath.Listed(in.dirs.Home, os.Getenv("PATH")) {
		j.result.Notes = []string{`~/.local/bin is not on your PATH. Add this to your shell's profile: export PATH="$PATH:$HOME/.local/bin"`}
	}
	return j, nil
}

// run returns a command that plans, asks if it must, acts and reports.
func (in *installer) run(plan func(context.Context, []string) (job, error)) func(context.Context, []string) error {
	return func(ctx context.Context, args []string) error {
		j, err := plan(ctx, args)
		if err != nil {
			return err
		}
		asks := j.question != "" && !in.dryRun && !j.idle()
		if asks {
			fmt.Fprint(os.Stderr, in.describe(j.plan))
			if err := confirmed(ctx, j.question); err != nil {
				return err
			}
		}
		if !in.dryRun {
			if err := j.apply(); err != nil {
				return err
			}
		}
		j.result.Changes, j.result.Applied = j.plan.Changes, !in.dryRun
		if err := in.show(j.result, func() {
			if !asks {
				stdout.Print(in.describe(j.plan))
			}
			in.conclude(j)
		}); err != nil {
			return err
		}
		if j.plan.Skipped() != nil {
			return errors.New("not everything could be done: see what was skipped")
		}
		return nil
	}
}

func (in *installer) short(path string) string {
	return text.VisibleLine(fspath.Short(in.dirs.Home, path))
}

// describe lists a plan's changes, with a run of like ones in a folder on one line.
func (in *installer) describe(plan *ledger.Plan) string {
	var out strings.Builder
	for rest := plan.Changes; len(rest) > 0; {
		c, n := rest[0], 0
		for n < len(rest) && rest[n] == (ledger.Change{Set: c.Set, Path: rest[n].Path, Action: c.Action}) && filepath.Dir(rest[n].Path) == filepath.Dir(c.Path) {
			n++
		}
		what := in.short(c.Path)
		if n > 3 {
			what = in.short(filepath.Dir(c.Path)) + "/: " + text.Count(n, "file")
		} else {
			n = 1
		}
		if rest = rest[n:]; c.Action == ledger.Unchanged {
			continue
		}
		fmt.Fprintf(&out, "%-6s  %s\n", c.Action, what)
		if c.Reason != "" {
			fmt.Fprintf(&out, "        %s\n", text.VisibleLine(strings.ReplaceAll(c.Reason, in.dirs.Home+"/", "~/")))
		}
		if c.Backup != "" {
			fmt.Fprintf(&out, "        backup: %s\n", in.short(c.Backup))
		}
		if c.ByHand != "" {
			fmt.Fprintf(&out, "        Or add this to it yourself:\n\n%s\n", text.Visible(c.ByHand))
		}
	}
	return out.String()
}

func (in *installer) conclude(j job) {
	files := text.Count(j.plan.Writes()+j.files, "file")
	if j.folders > 0 {
		files += " and " + text.Count(j.folders, "folder")
	}
	switch {
	case j.idle():
		stdout.Println("Nothing to change.")
	case in.dryRun:
		stdout.Printf("Would change %s.\n", files)
	default:
		stdout.Printf("Changed %s.\n", files)
	}
	for _, key := range j.result.Hotkeys {
		stdout.Println("  " + key.String())
	}
	for _, note := range j.result.Notes {
		stdout.Println(note)
	}
}
