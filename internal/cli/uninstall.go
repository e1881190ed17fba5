package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"otomo"
	"otomo/internal/desktop/onpath"
	"otomo/internal/desktop/session"
	"otomo/internal/sys/keys"
	"otomo/internal/sys/ledger"
	"otomo/internal/sys/proc"
)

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

	plugin := filepath.Join(in.dirs.Home, ".config/omarchy/plugins", otomo.PluginID)
	release := in.unpackedRelease()
	doomed := append([]string{plugin, filepath.Join(in.dirs.Home, ".local/lib/otomo")}, release...)
	own := []string{in.dirs.Config, in.dirs.Data, in.dirs.State, in.dirs.Scratch(), in.dirs.Agents()}
	if data {
		j.question, doomed = "Remove Otomo, and delete all its data and keys for good?", append(doomed, own...)
	} else if kept := existing(own); len(kept) > 0 {
		for i, dir := range kept {
			kept[i] = in.short(dir)
		}
		j.result.Notes = []string{"Your settings and data stay in " + strings.Join(kept, ", ") + "."}
	}
	doomed = existing(doomed)
	for _, path := range doomed {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			path += "/"
			j.folders++
		} else {
			j.files++
		}
		j.plan.Changes = append(j.plan.Changes, ledger.Change{Set: "all", Path: path, Action: ledger.Remove})
	}
	j.apply = func() error {
		desktop := session.New(os.Environ())
		defer desktop.Close()
		// The plugin goes first, or it would start the daemon again.
		if slices.Contains(doomed, plugin) {
			if err := removePlugin(ctx, proc.NewRunner(desktop.Environ), plugin); err != nil {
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
		defer removeEmptyParents(release, filepath.Join(in.dirs.Home, ".local/share"))
		return removeAll(doomed)
	}
	return j, nil
}

// unpackedRelease returns what a release's archive put in ~/.local, if one was unpacked there.
func (in *installer) unpackedRelease() (paths []string) {
	for _, path := range []string{
		"share/omarchy-plugins/" + otomo.PluginID, "share/doc/otomo", "share/licenses/otomo", "share/man/man1/otomo.1",
		"share/bash-completion/completions/otomo", "share/fish/vendor_completions.d/otomo.fish", "share/zsh/site-functions/_otomo",
	} {
		paths = append(paths, filepath.Join(in.dirs.Home, ".local", path))
	}
	if len(existing(paths[:1])) == 0 {
		return nil
	}
	// A link there is the ledger's, or the user's.
	binary := filepath.Join(onpath.Dir(in.dirs.Home), "otomo")
	if info, err := os.Lstat(binary); err == nil && info.Mode().IsRegular() {
		paths = append(paths, binary)
	}
	return paths
}

// removePlugin also deletes the hidden copy that Omarchy makes of a plugin that is no git checkout.
func removePlugin(ctx context.Context, runner *proc.Runner, plugin string) error {
	copies := func() []string {
		names, _ := fs.Glob(os.DirFS(filepath.Dir(plugin)), "."+otomo.PluginID+".bak.*") // the pattern is valid
		for i, name := range names {
			names[i] = filepath.Join(filepath.Dir(plugin), name)
		}
		return names
	}
	earlier := copies()
	if _, err := runner.Output(ctx, proc.Cmd{Argv: []string{"omarchy", "plugin", "remove", otomo.PluginID, "--yes"}}); err != nil {
		return err
	}
	return removeAll(slices.DeleteFunc(copies(), func(path string) bool { return slices.Contains(earlier, path) }))
}

func existing(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, err := os.Lstat(path)
		return err != nil
	})
}

func removeAll(paths []string) error {
	var failures []error
	for _, path := range paths {
		failures = append(failures, os.RemoveAll(path))
	}
	return errors.Join(failures...)
}

func removeEmptyParents(paths []string, under string) {
	for _, path := range paths {
		for dir := filepath.Dir(path); strings.HasPrefix(dir, under+"/") && syscall.Rmdir(dir) == nil; {
			dir = filepath.Dir(dir)
		}
	}
}
