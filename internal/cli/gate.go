package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"otomo/internal/api"
	"otomo/internal/cli/term"
	"otomo/internal/config"
	"otomo/internal/gate/activity"
	"otomo/internal/gate/shell"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
)

func (a *app) checkCommand() *cobra.Command {
	cmd := command("check COMMAND", "Judge a shell command line without running it", 1, -1, func(_ context.Context, args []string) error {
		// Flags end at the command's first word, but a quoted command may be followed by ours.
		if len(args) == 2 && args[1] == "--json" {
			a.json, args = true, args[:1]
		}
		line := args[0]
		if len(args) > 1 {
			line = proc.Quote(args...)
		}
		dir, err := os.Getwd()
		if err != nil {
			return err
		}
		verdict := shell.Analyse(line, shell.Place{Dir: dir, Home: a.dirs.Home})
		return a.show(map[string]any{"effect": verdict.Effect, "reason": verdict.Reason}, func() {
			stdout.Printf("%s: %s\n", verdict.Effect, text.VisibleLine(verdict.Reason))
		})
	})
	cmd.Long = cmd.Short + ".\n\nIts effect is read, change, destroy (work or data would be lost) or opaque\n(what it does cannot be told from the line)."
	cmd.Example = "  otomo check 'git clean -fdx'"
	cmd.Flags().SetInterspersed(false)
	return cmd
}

func (a *app) activityCommand() *cobra.Command {
	var limit int
	cmd := command("activity", "Show the latest tool calls, also while the daemon is down", 0, 0, func(context.Context, []string) error {
		settings := a.localConfig().Log
		entries, err := activity.New(a.dirs.State, func() config.Log { return settings }).Tail(limit)
		if err != nil {
			return err
		}
		return showList(a, entries, "Nothing has been called yet.", func(e activity.Entry) []string {
			outcome := string(e.Outcome)
			if e.Consent != "" {
				outcome += " (" + e.Consent + ")"
			}
			what := cmp.Or(e.Route, e.Tool) + " " + proc.Quote(e.Args...)
			if len(e.Args) == 0 {
				what += e.Target
			}
			return []string{e.Time.Local().Format("2006-01-02 15:04:05"), e.Caller, outcome, what}
		})
	})
	limitFlag(cmd, &limit)
	return cmd
}

func limitFlag(cmd *cobra.Command, limit *int) {
	cmd.Flags().IntVarP(limit, "limit", "n", 50, "show at most `N`, or with 0 all")
}

func (a *app) grantsCommand() *cobra.Command {
	list := command("list", "List what may run without asking again", 0, 0, func(ctx context.Context, _ []string) error {
		grants, err := call(ctx, a, api.ListGrants, api.None{})
		if err != nil {
			return err
		}
		return showList(a, grants, "There are no grants.", func(g api.Grant) []string {
			lasts := "always"
			if g.Within != "" {
				lasts = "during " + g.Within
			}
			return []string{strconv.FormatInt(g.ID, 10), lasts, g.Caller + " may " + g.Words}
		})
	})
	revoke := command("revoke ID...", "End grants", 1, -1, func(ctx context.Context, args []string) error {
		ids, err := numbers(args)
		if err == nil {
			_, err = call(ctx, a, api.RevokeGrant, api.Numbers{IDs: ids})
		}
		return err
	})
	revoke.ValidArgsFunction = complete(a, api.ListGrants, api.None{}, func(g api.Grant) string { return fmt.Sprint(g.ID, "\t", g.Words) })
	return family("grants", "List and revoke standing approvals", list, revoke)
}

func (a *app) undoCommand() *cobra.Command {
	var list bool
	cmd := command("undo [TURN]", "Take back the latest turn or coding agent's command, or the one named", 0, 1, func(ctx context.Context, args []string) error {
		if !list {
			return a.undo(ctx, strings.Join(args, ""))
		}
		turns, err := call(ctx, a, api.ListUndo, api.Query{})
		if err != nil {
			return err
		}
		return showList(a, turns, "There is nothing to undo.", func(t api.UndoTurn) []string {
			return []string{t.ID, when(t.Time), t.Caller, strings.Join(t.Steps, "; ")}
		})
	})
	cmd.Flags().BoolVarP(&list, "list", "l", false, "list the turns that can be undone")
	cmd.ValidArgsFunction = complete(a, api.ListUndo, api.Query{}, func(t api.UndoTurn) string { return t.ID + "\t" + text.Line(t.Steps[0], 80) })
	return cmd
}

func (a *app) undo(ctx context.Context, turn string) error {
	args, err := json.Marshal(map[string]string{"turn": turn})
	if err != nil {
		return err
	}
	reply, err := call(ctx, a, api.CallTool, api.ToolCall{Name: "undo", Args: args, Picked: true})
	if err != nil {
		return err
	}
	var report api.UndoReport
	if err := json.Unmarshal(reply.Result, &report); err != nil || report.Turn == "" {
		return errors.New(reply.Step.Problem)
	}
	err = a.show(report, func() {
		for _, step := range report.Steps {
			stdout.Println(drawStep(term.PainterFor(os.Stdout), step.Summary, step.Error))
		}
		if report.Saved != "" {
			stdout.Printf("What this replaced was saved: `otomo undo %s` brings it back.\n", report.Saved)
		}
	})
	if err == nil && reply.Step.Problem != "" {
		return fmt.Errorf("not all of turn %s was undone; `otomo undo --list` shows what can be tried again", report.Turn)
	}
	return err
}
