// Package cli is the otomo command. Each subcommand checks its arguments, calls
// the daemon, and prints.
package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"otomo"
	"otomo/internal/cli/term"
	"otomo/internal/sys/text"
	"otomo/internal/sys/xdg"
)

// errReported fails a command that has already said why.
var errReported = errors.New("reported")

// An app is what one run's commands share.
type app struct {
	dirs xdg.Dirs
	json bool
	// onInterrupt, if set, takes the next Ctrl-C, which then does not end the command.
	onInterrupt atomic.Pointer[func()]
}

// Main runs the command line args, and returns the exit status.
func Main(args []string) int {
	if quickHook(args) {
		return 0
	}
	a := new(app)
	ctx, stop := a.followSignals()
	defer stop()

	var err error
	if a.dirs, err = xdg.Find(os.Getenv); err == nil {
		root := a.root()
		root.SetArgs(args)
		root.SetOut(stdout)
		err = root.ExecuteContext(ctx)
	}
	err = cmp.Or(err, stdout.err())
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		return 130
	case !errors.Is(err, errReported):
		warn(err.Error())
	}
	return 1
}

// followSignals returns a context that a signal ends. A second one ends whatever is stuck.
func (a *app) followSignals() (context.Context, context.CancelFunc) {
	ctx, stop := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		defer stop()
		defer signal.Stop(signals)
		for <-signals == os.Interrupt {
			handle := a.onInterrupt.Swap(nil)
			if handle == nil {
				return
			}
			go (*handle)()
		}
	}()
	return ctx, stop
}

// Commands returns the tree of commands, to write a manual and completions from.
func Commands() *cobra.Command { return new(app).root() }

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:                        "otomo",
		DisableFlagsInUseLine:      true,
		Short:                      "Ask your desktop, and it acts: checked, logged and undoable",
		Example:                    "  otomo ask \"put the browser on workspace 3 and switch to a light theme\"\n  otomo undo",
		Args:                       unknownCommand,
		SuggestionsMinimumDistance: 2,
		SilenceErrors:              true,
		SilenceUsage:               true,
	}
	// Giving cobra a template would link text/template, and then the linker keeps every method of every type.
	version := root.Flags().BoolP("version", "v", false, "print the version")
	root.RunE = func(cmd *cobra.Command, _ []string) error {
		if !*version {
			return cmd.Help()
		}
		stdout.Println("otomo", otomo.Version())
		return nil
	}
	root.SetFlagErrorFunc(usageError)
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print JSON")
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Ask and act", slices.Concat([]*cobra.Command{a.askCommand(), a.undoCommand(), a.toolCommand(), a.checkCommand()}, a.voiceCommands(), a.skillsCommands(), a.clipCommands())},
		{"Keep up", slices.Concat(a.digestCommands(), a.sourceCommands(), a.researchCommands())},
		{"Other agents", slices.Concat(a.mcpCommands(), a.kitCommands(), a.herdrCommands())},
		{"Look back", []*cobra.Command{a.historyCommand(), a.memoryCommand(), a.activityCommand(), a.grantsCommand()}},
		{"Set up", append([]*cobra.Command{a.loginCommand(), a.logoutCommand(), a.modelsCommand(), a.configCommand(), a.doctorCommand()}, a.installCommands()...)},
		{"The daemon, which starts by itself", []*cobra.Command{a.statusCommand(), a.startCommand(), a.stopCommand(), a.daemonCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	return root
}

// command returns a subcommand that takes from least to most arguments; most may be -1.
func command(use, short string, least, most int, run func(ctx context.Context, args []string) error) *cobra.Command {
	return &cobra.Command{
		Use:                        use,
		Short:                      short,
		ValidArgsFunction:          cobra.NoFileCompletions,
		SuggestionsMinimumDistance: 2,
		Args: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) < least:
				return usageError(cmd, errors.New("an argument is missing"))
			case most < 0 || len(args) <= most:
				return nil
			}
			problem := fmt.Sprintf("unexpected argument %q", args[most])
			if near := cmd.SuggestionsFor(args[most]); len(near) > 0 {
				problem += fmt.Sprintf("; did you mean %q?", near[0])
			} else if cmd.HasAvailableSubCommands() {
				problem += "; the choices are " + choices(cmd)
			}
			return usageError(cmd, errors.New(problem))
		},
		RunE: func(cmd *cobra.Command, args []string) error { return run(cmd.Context(), args) },
	}
}

func choices(cmd *cobra.Command) string {
	var names []string
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			names = append(names, sub.Name())
		}
	}
	return strings.Join(names, ", ")
}

// unknownCommand refuses any word that follows a bare otomo.
func unknownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if near := root.SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("there is no command %q; did you mean %q?", args[0], near[0])
	}
	return fmt.Errorf("there is no command %q; `otomo ask` takes a question, and `otomo help` lists the rest", args[0])
}

// family returns a command with subcommands, which by itself does as the first does.
func family(use, short string, subcommands ...*cobra.Command) *cobra.Command {
	parent := command(use, short, 0, 0, nil)
	parent.RunE = subcommands[0].RunE
	parent.Flags().AddFlagSet(subcommands[0].Flags())
	parent.AddCommand(subcommands...)
	return parent
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nusage: %s", err, cmd.UseLine())
}

func warn(message string) { fmt.Fprintln(os.Stderr, "otomo:", text.Clean(message)) }

// show prints data as JSON if that was asked for, and else calls plain.
func (a *app) show(data any, plain func()) error {
	if !a.json {
		plain()
		return nil
	}
	return printJSON(data)
}

func printJSON(data any) error {
	encoder := json.NewEncoder(stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(data)
}

// showList prints items as JSON or as a table, and says so when there are none.
func showList[T any](a *app, items []T, none string, row func(T) []string) error {
	if items == nil {
		items = []T{}
	}
	return a.show(items, func() {
		if len(items) == 0 {
			hint(none)
		}
		table := tabwriter.NewWriter(stdout, 0, 0, 2, ' ', 0)
		for _, item := range items {
			cells := row(item)
			for i, cell := range cells {
				cells[i] = text.Line(cell, 2000)
			}
			fmt.Fprintln(table, strings.Join(cells, "\t"))
		}
		table.Flush()
	})
}

// hint says what the user might do next, if one is watching.
func hint(message string) {
	if term.Is(os.Stderr) {
		fmt.Fprintln(os.Stderr, term.PainterFor(os.Stderr).Paint(term.Dim, message))
	}
}

func when(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

func numbers(args []string) ([]int64, error) {
	ids := make([]int64, len(args))
	for i, arg := range args {
		var err error
		if ids[i], err = strconv.ParseInt(arg, 10, 64); err != nil {
			return nil, fmt.Errorf("%q is not an id; use the number in the first column of the list", arg)
		}
	}
	return ids, nil
}
