package cli

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"otomo/internal/api"
	"otomo/internal/cli/term"
	"otomo/internal/daemon"
	"otomo/internal/sys/text"
)

// stopTime is how long a daemon has to exit.
const stopTime = 10 * time.Second

func (a *app) daemonCommand() *cobra.Command {
	var onDemand bool
	cmd := command("daemon", "Run the daemon in the foreground", 0, 0, func(ctx context.Context, _ []string) error {
		return daemon.Run(ctx, daemon.Options{Dirs: a.dirs, Environ: os.Environ(), OnDemand: onDemand})
	})
	cmd.Flags().BoolVar(&onDemand, "on-demand", false, "log to a file, and exit after ten idle minutes")
	return cmd
}

func (a *app) statusCommand() *cobra.Command {
	return command("status", "Say whether the daemon is serving; exit 1 if not", 0, 0, func(ctx context.Context, _ []string) error {
		var status api.Status
		if client, err := api.Dial(a.dirs.Socket(), nil); err == nil {
			defer client.Close()
			if status, err = api.GetStatus.CallPromptly(ctx, client, api.None{}); errors.Is(err, api.ErrStuck) {
				return err
			}
		}
		if err := a.show(status, func() { printStatus(status) }); err != nil || status.Serving {
			return err
		}
		return errReported
	})
}

func printStatus(s api.Status) {
	if !s.Serving {
		stdout.Println("The daemon is not serving. It starts when a command needs it.")
		return
	}
	stdout.Printf("Otomo %s is serving, as process %d, since %s.\n", s.Version, s.PID, when(s.Started))
	if s.Model == "" {
		stdout.Println("No model is connected; `otomo login` connects one.")
	} else {
		stdout.Println("Model:", text.Line(s.Model, 200))
	}
	if s.Working+s.Waiting > 0 {
		stdout.Printf("Now: %s under way, %s waiting\n", text.Count(s.Working, "call"), text.Count(s.Waiting, "approval"))
	}
	if s.ConfigProblem != "" {
		stdout.Println("Config:", text.Clean(s.ConfigProblem))
	}
}

func (a *app) stopCommand() *cobra.Command {
	return command("stop", "Stop the daemon", 0, 0, func(ctx context.Context, _ []string) error {
		wasRunning, err := a.stop(ctx)
		if !wasRunning {
			hint("The daemon was not running.")
		}
		return err
	})
}

// stop returns once no daemon runs.
func (a *app) stop(ctx context.Context) (wasRunning bool, _ error) {
	client, err := api.Dial(a.dirs.Socket(), nil)
	if err != nil {
		return false, nil
	}
	defer client.Close()
	// It may close before it answers.
	if _, err := api.Stop.CallPromptly(ctx, client, api.None{}); errors.Is(err, api.ErrStuck) {
		return true, err
	}
	ctx, cancel := context.WithTimeout(ctx, stopTime)
	defer cancel()
	return true, daemon.AwaitExit(ctx, a.dirs)
}

func (a *app) doctorCommand() *cobra.Command {
	return command("doctor", "Say what is missing or broken, and how to mend it", 0, 0, func(ctx context.Context, _ []string) error {
		var checks []api.Check
		l, err := a.connect(ctx, api.Script, nil)
		if err == nil {
			defer l.Close()
			checks, err = api.Doctor.Call(ctx, l.Client, l.keys)
		}
		if err != nil {
			checks = []api.Check{{Name: "daemon", Health: api.Broken, Detail: err.Error(), Fix: "run `otomo daemon` to watch it start"}}
		}
		if err := a.show(checks, func() { printChecks(checks) }); err != nil {
			return err
		}
		if slices.ContainsFunc(checks, func(c api.Check) bool { return c.Health == api.Broken }) {
			return errReported
		}
		return nil
	})
}

func printChecks(checks []api.Check) {
	paint := term.PainterFor(os.Stdout)
	marks := map[api.Health]string{
		api.Healthy: paint.Paint(term.Green, "✓"), api.Missing: paint.Paint(term.Yellow, "-"), api.Broken: paint.Paint(term.Red, "✗"),
	}
	width := 0
	for _, c := range checks {
		width = max(width, len(c.Name))
	}
	for _, c := range checks {
		stdout.Printf("%s %-*s %s\n", marks[c.Health], width, c.Name, text.Line(c.Detail, 500))
		if c.Fix != "" {
			stdout.Printf("  %-*s %s\n", width, "", paint.Paint(term.Dim, "→ "+c.Fix))
		}
	}
}
