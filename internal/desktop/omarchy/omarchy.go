// Package omarchy reads and drives Omarchy: its registry of commands, its
// themes, its settings and the IPC of its shell. It judges nothing.
package omarchy

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"otomo/internal/sys/proc"
)

// probeTimeout bounds a program that only reports state.
const probeTimeout = 8 * time.Second

// Omarchy is the installation that a Runner's PATH leads to.
type Omarchy struct {
	runner *proc.Runner

	loading  sync.Mutex
	registry *Registry
	scripts  scripts

	listing sync.Mutex
	targets []Target
}

// New returns an Omarchy. It reads nothing until it is asked.
func New(runner *proc.Runner) *Omarchy { return &Omarchy{runner: runner} }

func (o *Omarchy) router() (string, error) {
	file, err := o.runner.Find("omarchy")
	if err != nil {
		return "", fmt.Errorf("this needs the Omarchy desktop: %w", err)
	}
	return file, nil
}

// root returns the folder of Omarchy's own files.
func (o *Omarchy) root() (string, error) {
	router, err := o.router()
	if err != nil {
		return "", err
	}
	if dir := o.runner.Getenv("OMARCHY_PATH"); dir != "" {
		return dir, nil
	}
	router, err = filepath.EvalSymlinks(router)
	return filepath.Dir(filepath.Dir(router)), err
}

// state returns a path in Omarchy's state folder, which ignores XDG variables.
func (o *Omarchy) state(name string) string {
	return filepath.Join(o.runner.Getenv("HOME"), ".local/state/omarchy", name)
}

// probe returns what a quick program prints, trimmed.
func (o *Omarchy) probe(ctx context.Context, argv ...string) (string, error) {
	out, err := o.runner.Output(ctx, proc.Cmd{Argv: argv, Timeout: probeTimeout})
	return strings.TrimSpace(string(out)), err
}

func (o *Omarchy) run(ctx context.Context, argv ...string) error {
	_, err := o.runner.Output(ctx, proc.Cmd{Argv: argv})
	return err
}
