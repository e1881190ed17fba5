package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"otomo/internal/api"
	"otomo/internal/clip"
	"otomo/internal/clip/companion"
	"otomo/internal/sys/proc"
)

const relayCommand = "relay"

// Arguments returns the command line that args stand for. A browser starts its
// relay with arguments of its own choosing.
func Arguments(args []string) []string {
	if companion.StartedByBrowser(args) {
		return []string{relayCommand}
	}
	return args
}

func (a *app) clipCommands() []*cobra.Command {
	relay := command(relayCommand, "Carry messages between the browser companion and the daemon", 0, 0, func(ctx context.Context, _ []string) error {
		if err := a.dirs.Create(); err != nil {
			return err
		}
		return companion.Relay(ctx, a.dirs.Socket(), os.Stdin, os.Stdout)
	})
	relay.Hidden = true
	return []*cobra.Command{relay}
}

// attachments are what the flags of `otomo ask` attach.
type attachments struct {
	files []string
	// clip is a form, or defaultForm.
	clip string
}

const defaultForm = "default"

func (at *attachments) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringArrayVarP(&at.files, "file", "f", nil, "attach this text `FILE` or picture (repeatable)")
	cmd.Flags().StringVar(&at.clip, "clip", "", "point at something first, and attach it as this `FORM`: screenshot, text, both or element")
	cmd.Flags().Lookup("clip").NoOptDefVal = defaultForm
}

// addTo attaches the files before the clip, so that a mistyped name wastes no aim.
func (at *attachments) addTo(ctx context.Context, daemon *api.Client, q *api.Question) error {
	form := api.Form(at.clip)
	if !slices.Contains([]api.Form{"", defaultForm, api.ScreenshotForm, api.TextForm, api.BothForms, api.ElementForm}, form) {
		return fmt.Errorf("--clip takes screenshot, text, both or element, not %q", form)
	} else if len(at.files)+min(len(form), 1) > clip.MaxItems {
		return fmt.Errorf("a question takes %d attachments", clip.MaxItems)
	}
	for _, name := range at.files {
		path, err := filepath.Abs(name)
		if err != nil {
			return err
		}
		item, err := clip.ReadFile(path)
		if err != nil {
			return err
		}
		var file api.Attached
		if err := item.AddTo(&file, ""); err != nil {
			return err
		}
		q.Attach(file)
	}
	if len(slices.Concat(q.Images...)) > api.MaxImage {
		return fmt.Errorf("the pictures are larger than %d MiB together", api.MaxImage>>20)
	}
	if form == "" {
		return nil
	}
	if form == defaultForm {
		form = ""
	}
	clipped, err := api.GrabClip.Call(ctx, daemon, api.FormChoice{Form: form})
	q.Attach(clipped)
	return err
}

func (in *installer) planBrowser(context.Context, []string) (j job, err error) {
	machine := companion.Machine{Dirs: in.dirs, Runner: proc.NewRunner(os.Environ)}
	if j.plan, err = machine.Plan(in.opts); err != nil {
		return j, err
	}
	switch j.apply = j.plan.Apply; {
	case in.dryRun:
	case !in.opts.Remove:
		for _, tip := range machine.Tips(j.plan) {
			j.result.Notes = append(j.result.Notes, fmt.Sprintf("%s: %s\n  address  %s\n  path     %s", tip.Name, tip.Steps, tip.Address, tip.Path))
		}
		j.result.Notes = append(j.result.Notes, "Then, on each site where you want it, click Otomo among the extensions and choose Enable on this site.")
	case j.plan.Writes() > 0:
		j.result.Notes = []string{"Restart your browsers. Where you loaded the extension by hand, remove it there too."}
	}
	return j, nil
}
