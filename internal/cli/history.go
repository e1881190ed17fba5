package cli

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"otomo/internal/api"
	"otomo/internal/cli/term"
	"otomo/internal/sys/text"
)

func (a *app) historyCommand() *cobra.Command {
	var query api.Query
	list := command("list", "List conversations, the last used first", 0, 0, func(ctx context.Context, _ []string) error {
		conversations, err := call(ctx, a, api.ListHistory, query)
		if err != nil {
			return err
		}
		return showList(a, conversations, "There are no conversations yet.", func(c api.Conversation) []string {
			return []string{c.ID, when(c.Used), c.Words(), c.Title}
		})
	})
	search := command("search WORDS", "Search questions and answers", 1, -1, func(ctx context.Context, args []string) error {
		query.Text = strings.Join(args, " ")
		matches, err := call(ctx, a, api.SearchHistory, query)
		if err != nil {
			return err
		}
		return showList(a, matches, "Nothing matches.", func(m api.Match) []string { return []string{m.Conversation, when(m.Time), m.Snippet} })
	})
	limitFlag(list, &query.Limit)
	limitFlag(search, &query.Limit)

	show := a.transcriptCommand("show [ID]", "Show a conversation, by default the latest", printTranscript)
	export := a.transcriptCommand("export [ID]", "Print a conversation as Markdown, or with --json as JSON", func(t api.Transcript) {
		stdout.Print(t.Markdown())
	})
	var all bool
	remove := command("delete ID...", "Erase conversations from the disk", 0, -1, func(ctx context.Context, ids []string) error {
		if all == (len(ids) > 0) {
			return errors.New("name the conversations to delete, or pass --all")
		}
		_, err := call(ctx, a, api.DeleteHistory, api.Selection{IDs: ids, All: all})
		return err
	})
	remove.Flags().BoolVar(&all, "all", false, "erase every conversation")
	for _, cmd := range []*cobra.Command{show, export, remove} {
		cmd.ValidArgsFunction = complete(a, api.ListHistory, api.Query{Limit: 50}, func(c api.Conversation) string { return c.ID + "\t" + c.Title })
	}
	return family("history", "List, search, show, export and delete conversations", list, search, show, export, remove)
}

func (a *app) transcriptCommand(use, short string, plain func(api.Transcript)) *cobra.Command {
	return command(use, short, 0, 1, func(ctx context.Context, ids []string) error {
		transcript, err := call(ctx, a, api.ShowHistory, api.Selection{IDs: ids})
		if err != nil {
			return err
		}
		return a.show(transcript, func() { plain(transcript) })
	})
}

func printTranscript(t api.Transcript) {
	paint := term.PainterFor(os.Stdout)
	stdout.Println(paint.Paint(term.Dim, text.Line(strings.TrimSuffix(t.ID+", "+when(t.Created)+", "+t.Model+", "+t.Words(), ", "), 200)))
	for _, e := range t.Entries {
		said := strings.TrimSpace(text.Clean(e.Text))
		switch {
		case e.Role == "user":
			said = "\n" + paint.Paint(term.Bold, "› "+said)
			if e.Attached != "" {
				said += paint.Paint(term.Dim, " ["+text.Clean(e.Attached)+"]")
			}
		case e.Role == "tool":
			said = drawStep(paint, e.Text, e.Problem)
		case bool(paint):
			var markdown term.Markdown
			said = markdown.Write(said) + markdown.Flush()
		}
		if e.Partial {
			said += paint.Paint(term.Dim, " [cut short]")
		}
		stdout.Println(said)
	}
}
