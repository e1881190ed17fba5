package commands

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"otomo/internal/desktop/omarchy"
	"otomo/internal/gate"
	"otomo/internal/gate/paths"
	"otomo/internal/gate/routes"
	"otomo/internal/sys/proc"
)

// Judge reviews one command of a shell line without running it, as if from the
// home folder. It reports false, having read nothing, for a program that is
// neither Omarchy's nor a Quickshell IPC call.
func (cs *Commands) Judge(ctx context.Context, argv []string) (gate.Action, bool) {
	if len(argv) == 0 {
		return gate.Action{}, false
	}
	program, args := filepath.Base(argv[0]), argv[1:]
	// ours says that the program is the one reviewed, and not a namesake.
	ours := true
	if program == "qs" || program == "quickshell" {
		if args = ipcCall(args); args == nil {
			return gate.Action{}, false
		}
		// Its options choose the shell, which need not be Omarchy's.
		program, ours = omarchy.ShellBinary, false
	} else if program != "omarchy" && !strings.HasPrefix(program, "omarchy-") {
		return gate.Action{}, false
	}
	at, line := cs.place(""), proc.Quote(argv...)
	action := gate.Action{
		Effect: gate.Unknown, Reason: "Omarchy does not list this command", Summary: "Run " + line, Detail: line,
		Spellings: []string{program + " " + strings.Join(args, " ")}, Scope: gate.Exactly(at.Dir, argv...),
	}
	registry, err := cs.omarchy.Registry(ctx)
	if err != nil {
		return action, true
	}
	if ours {
		ours = cs.isInstalled(argv[0])
	}
	// Only the router answers --help: a script started directly just runs.
	found := omarchy.Call{Command: registry.Binary(program), Args: args}
	if program == "omarchy" {
		found = registry.Resolve(args)
	}
	switch {
	case ours && (found.Help || found.Incomplete):
		action.Effect, action.Reason, action.Scope = gate.Read, "", nil
	case found.Command != nil:
		unknown := action
		action = routes.Judge(registry, at, found.Command, found.Args).Action
		if action.Effect.Safe() && (!ours || !cs.namesExist(ctx, found, at)) {
			action.Effect, action.Reason, action.Scope = gate.Unknown, "it may not be what Otomo has reviewed", unknown.Scope
		}
	}
	return action, true
}

// isInstalled reports whether a program's path leads to the one on PATH.
func (cs *Commands) isInstalled(program string) bool {
	if !strings.Contains(program, "/") {
		return true
	}
	installed, err := cs.box.Runner.Find(filepath.Base(program))
	return err == nil && filepath.IsAbs(program) && paths.Follow(program) == paths.Follow(installed)
}

func (cs *Commands) namesExist(ctx context.Context, found omarchy.Call, at routes.Place) bool {
	return found.Command.Binary == omarchy.ShellBinary ||
		cs.resolveNames(ctx, &call{command: found.Command, args: found.Args, dir: at.Dir}) == nil
}

// ipcCall returns the target, method and arguments of `qs ipc call` or of the
// older `qs msg`, or nil.
func ipcCall(args []string) []string {
	verb := slices.Index(args, "msg")
	if ipc := slices.Index(args, "ipc"); ipc >= 0 && slices.Contains(args[ipc:], "call") {
		verb = ipc + slices.Index(args[ipc:], "call")
	}
	if verb < 0 {
		return nil
	}
	call := []string{}
	for i := verb + 1; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			return append(call, args[i+1:]...)
		case slices.Contains([]string{"-p", "--path", "-c", "--config", "-i", "--id", "--pid", "-m", "--manifest"}, arg):
			i++
		case !strings.HasPrefix(arg, "-"):
			call = append(call, arg)
		}
	}
	return call
}
