package omarchy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
)

// ShellBinary is the command that carries an IPC call to the shell.
const ShellBinary = "omarchy-shell"

// notReady begins Quickshell's answer to everything, until its config has loaded.
const notReady = "Not ready to accept queries"

// A Target is one IPC handler of the running shell.
type Target struct {
	Name    string   `json:"target"`
	Methods []Method `json:"methods"`
}

// A Method is a function of a [Target].
type Method struct {
	Name      string  `json:"name"`
	Signature string  `json:"signature"`
	Params    []Param `json:"params"`
	Returns   string  `json:"returns"`
}

// A Param is a parameter of a [Method].
type Param struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// Targets lists the shell's IPC targets by name. They come and go with
// plugins, so refresh before concluding that one is absent.
func (o *Omarchy) Targets(ctx context.Context, refresh bool) ([]Target, error) {
	o.listing.Lock()
	defer o.listing.Unlock()
	if o.targets != nil && !refresh {
		return o.targets, nil
	}
	root, err := o.root()
	if err != nil {
		return nil, err
	}
	out, err := o.probe(ctx, "qs", "ipc", "-n", "-p", filepath.Join(root, "shell"), "show")
	_, missing := errors.AsType[*proc.MissingError](err)
	switch o.targets = parseTargets(out); {
	case o.targets != nil:
		return o.targets, nil
	case missing || ctx.Err() != nil:
		return nil, err
	case strings.HasPrefix(out, notReady):
		return nil, errShellStarting
	}
	return nil, errShellDown
}

func parseTargets(listing string) []Target {
	var targets []Target
	for line := range strings.Lines(listing) {
		switch kind, rest, _ := strings.Cut(strings.TrimSpace(line), " "); {
		case kind == "target":
			targets = append(targets, Target{Name: rest, Methods: []Method{}})
		case kind == "function" && targets != nil:
			last := &targets[len(targets)-1]
			last.Methods = append(last.Methods, parseMethod(rest))
		}
	}
	for _, t := range targets {
		slices.SortFunc(t.Methods, func(a, b Method) int { return strings.Compare(a.Name, b.Name) })
	}
	slices.SortFunc(targets, func(a, b Target) int { return strings.Compare(a.Name, b.Name) })
	return targets
}

func parseMethod(signature string) Method {
	name, rest, _ := strings.Cut(signature, "(")
	params, returns, _ := strings.Cut(rest, ")")
	m := Method{Name: name, Signature: signature, Params: []Param{}, Returns: strings.Trim(returns, ": ")}
	for param := range strings.SplitSeq(params, ",") {
		if name, kind, ok := strings.Cut(param, ":"); ok {
			m.Params = append(m.Params, Param{Name: strings.TrimSpace(name), Type: strings.TrimSpace(kind)})
		}
	}
	return m
}

// Splits reports whether Quickshell would unwrap an argument and split it on
// its commas, so that the call made is not the call written.
func Splits(arg string) bool { return strings.HasPrefix(arg, "[") && strings.HasSuffix(arg, "]") }

// Whole returns arguments that reach a method in one piece each.
func Whole(args []string) ([]string, error) {
	args = slices.Clone(args)
	for i, arg := range args {
		if !Splits(arg) {
			continue
		}
		if !json.Valid([]byte(arg)) {
			return nil, fmt.Errorf("the shell would split %q at its commas: leave out the square brackets", text.Cut(arg, 80))
		}
		args[i] += " " // which means nothing in JSON
	}
	return args, nil
}

// Call calls an IPC method, and returns its answer.
func (o *Omarchy) Call(ctx context.Context, target, method string, args ...string) (string, error) {
	args, err := Whole(append([]string{target, method}, args...))
	if err != nil {
		return "", err
	}
	res, err := o.runner.Run(ctx, proc.Cmd{Argv: append([]string{ShellBinary}, args...), Timeout: probeTimeout})
	if err == nil {
		err = CallError(res)
	}
	if err != nil {
		return "", err
	}
	return strings.TrimSpace(string(res.Stdout)), nil
}

var (
	errShellDown     = errors.New("the Omarchy shell does not answer; `omarchy restart shell` starts it")
	errShellStarting = errors.New("the Omarchy shell is still starting; try again in a moment")
)

// CallError says why a run of [ShellBinary] did nothing, or returns nil. Several
// such failures are only words on stdout, with an exit status of 0.
func CallError(res *proc.Result) error {
	answer, complaint := strings.TrimSpace(string(res.Stdout)), text.Line(string(res.Stderr), 200)
	switch {
	case strings.HasPrefix(answer, notReady) || strings.HasSuffix(complaint, "is not ready"):
		return errShellStarting
	case res.TimedOut || strings.HasSuffix(complaint, "is not running") || strings.HasSuffix(complaint, "is not responding"):
		return errShellDown
	case complaint == "Target not found.": // its services load after it has begun to answer
		return errors.New("the Omarchy shell has no such target, or is still starting")
	case res.ExitCode != 0:
		return fmt.Errorf("the shell refused the call, with status %d: %s", res.ExitCode, complaint)
	case strings.HasPrefix(answer, "Unable to parse argument"),
		slices.Contains([]string{"unknown", "unhandled", "error", "failed", "missing-pam"}, answer):
		return fmt.Errorf("the shell did nothing, and answered %q", text.Line(answer, 200))
	}
	return nil
}

// Locked reports whether the shell says that the screen is locked.
func (o *Omarchy) Locked(ctx context.Context) bool {
	answer, _ := o.Call(ctx, "lock", "isLocked") // without a shell there is no lock screen
	return answer == "true"
}
