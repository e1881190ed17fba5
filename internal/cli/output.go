package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"otomo/internal/cli/term"
	"otomo/internal/kit/output"
	"otomo/internal/sys/text"
)

func (a *app) outputCommand() *cobra.Command {
	const listed = 20
	store := output.New(a.dirs.State)
	var erase bool
	cmd := command("output [ID]", "Print the whole of a folded output, or show the savings", 0, 1, func(_ context.Context, ids []string) error {
		switch {
		case erase && len(ids) > 0:
			return errors.New("--clear erases every output, and takes no id")
		case erase:
			return store.Clear()
		case len(ids) == 0:
			return a.showSavings(store, store.Recent(listed))
		}
		entry, err := store.Get(ids[0])
		if err != nil {
			return err
		}
		return a.show(entry, func() {
			if term.Is(os.Stdout) {
				entry.Text = text.Clean(entry.Text)
			}
			stdout.Print(entry.Text)
		})
	})
	cmd.Flags().BoolVar(&erase, "clear", false, "erase every stored output, and the savings")
	cmd.ValidArgsFunction = func(*cobra.Command, []string, string) (ids []string, _ cobra.ShellCompDirective) {
		for _, e := range store.Recent(listed) {
			ids = append(ids, e.ID+"\t"+text.Line(e.Command, 60))
		}
		return ids, cobra.ShellCompDirectiveNoFileComp
	}
	return cmd
}

func (a *app) showSavings(store *output.Store, recent []output.Entry) error {
	total, err := store.Savings()
	switch {
	case err != nil:
		return err
	case a.json:
		return printJSON(map[string]any{"savings": total, "recent": recent})
	case total.Outputs == 0:
		stdout.Println("No output has been folded yet.")
		return nil
	}
	stdout.Printf("%s folded since %s: %s.\n", text.Count(int(total.Outputs), "output"), when(total.Since), shrinkage(total.Bytes, total.Shown))
	return showList(a, recent, "All of them have expired.", func(e output.Entry) []string {
		return []string{e.ID, when(e.Time), shrinkage(int64(e.Bytes), int64(e.Shown)), text.Line(e.Command, 60)}
	})
}

func shrinkage(whole, shown int64) string {
	return fmt.Sprintf("%.1f KB to %.1f KB, %d%% saved", float64(whole)/1000, float64(shown)/1000, 100*(whole-shown)/max(whole, 1))
}
