package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"otomo/internal/cli/term"
	"otomo/internal/digest/brief"
	"otomo/internal/digest/intake"
)

// maxFromFile is the most notifications that one digest is made of.
const maxFromFile = 200_000

// A verdict is one line of `otomo digest inspect`.
type verdict struct {
	Source       string  `json:"source"`
	Conversation *string `json:"conversation"`
	Protected    bool    `json:"protected"`
	Secret       bool    `json:"secret"`
	Noise        bool    `json:"noise"`
}

func (a *app) digestInspectCommand() *cobra.Command {
	cmd := command("inspect FILE", "Say what each notification in a file is: its source, and whether it is private or noise", 1, 1,
		func(ctx context.Context, args []string) error {
			out := json.NewEncoder(stdout)
			out.SetEscapeHTML(false)
			return eachItem(ctx, args[0], func(it intake.Item, _ string) error {
				v := verdict{Source: it.Source, Protected: it.Protected, Secret: it.Secret, Noise: it.Noise}
				if it.Conversation != "" {
					v.Conversation = &it.Conversation
				}
				return out.Encode(v)
			}, func(bad error) error {
				// Every line gets an answer, so that the two files can be read side by side.
				return out.Encode(map[string]string{"error": bad.Error()})
			})
		})
	cmd.Long = cmd.Short + ".\n\nFILE is JSON Lines of Notify arguments, or - for standard input. Nothing is stored."
	cmd.ValidArgsFunction = nil
	return cmd
}

// digestFromFile prints the built-in writer's digest of a file. It needs no daemon, and stores nothing.
func (a *app) digestFromFile(ctx context.Context, path string) error {
	var items []intake.Item
	private, noise := 0, 0
	lastLine := map[string]string{} // by item
	err := eachItem(ctx, path, func(it intake.Item, line string) error {
		switch {
		case it.Protected:
			private++
		case it.Noise:
			noise++
		case len(items) == maxFromFile:
			return fmt.Errorf("%s has more than %d notifications; split it", path, maxFromFile)
		default:
			items, lastLine[it.ID] = append(items, it), line
		}
		return nil
	}, func(error) error { return nil })
	if err != nil && (len(items) == 0 || !errors.Is(err, errReported)) {
		return err
	}
	if len(items)+private+noise == 0 {
		return fmt.Errorf("%s holds no notification", path)
	}
	for i := range items {
		items[i].ID = lastLine[items[i].ID] // so that an update is cited by its own line
	}
	digest := brief.Write(items, brief.Options{})
	style := brief.Style{Colour: bool(term.PainterFor(os.Stdout)), Lines: true}
	if term.Is(os.Stdout) {
		style.Width = term.Width(os.Stdout)
	}
	plain := func() {
		stdout.Print(digest.Text(style))
		hint(fmt.Sprintf("\nLeft out: %d from protected apps, and %d as noise. Nothing was stored.", private, noise))
	}
	if failed := a.show(digest, plain); failed != nil {
		return failed
	}
	return err
}

// eachItem classifies a file, and warns of its bad lines. If there were any, it ends with errReported.
func eachItem(ctx context.Context, path string, good func(it intake.Item, line string) error, bad func(error) error) error {
	const maxWarnings = 10
	in, err := openInput(ctx, path)
	if err != nil {
		return unreadable(path, err)
	}
	defer in.Close()
	faults := 0
	for n, err := range intake.Read(in) {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err == nil:
			err = good(intake.Classify(n), n.ID)
		case n.ID == "":
			return unreadable(path, err)
		default:
			if faults++; faults <= maxWarnings {
				warn(path + ": " + err.Error())
			}
			err = bad(err)
		}
		if err != nil {
			return err
		}
	}
	if faults > maxWarnings {
		warn(fmt.Sprintf("%s: %d bad lines in all", path, faults))
	}
	if faults > 0 {
		return errReported
	}
	return nil
}

func unreadable(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot read %s: %w; name a JSON Lines file of notifications, or - for standard input", path, cause.Err)
	}
	return fmt.Errorf("%s: %w", path, err)
}
