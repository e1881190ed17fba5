package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"otomo/internal/api"
	"otomo/internal/cli/term"
	"otomo/internal/digest"
	"otomo/internal/digest/brief"
	"otomo/internal/sys/text"
)

func (a *app) digestCommands() []*cobra.Command {
	var from string
	var request api.DigestRequest
	root := command("digest", "Turn notifications into a few cited lines", 0, 0, func(ctx context.Context, _ []string) error {
		if from != "" && request.Template != "" {
			return errors.New("--from takes no --template: a file is always digested by the built-in writer")
		} else if from != "" {
			return a.digestFromFile(ctx, from)
		}
		return a.digestNow(ctx, request)
	})
	root.Example = "  otomo digest                        a digest now; the first run starts listening\n" +
		"  otomo digest privacy slack digest   let Slack's notifications into digests"
	root.Flags().StringVar(&from, "from", "", "digest a `FILE` of notifications as JSON Lines, and store nothing")
	root.Flags().StringVar(&request.Template, "template", "", "use the template with this `ID`")
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Digests", a.digestReadingCommands()},
		{"One entry, by its number", a.digestEntryCommands()},
		{"What comes in, and when", []*cobra.Command{
			a.digestPrivacyCommand(), a.digestRuleCommand(), a.digestReviewsCommand(), a.digestTemplateCommand(), a.digestInspectCommand(),
		}},
		{"What is kept", append(a.digestMemoryCommands(), a.digestEraseCommand())},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, subcommand := range group.commands {
			subcommand.GroupID = group.title
			root.AddCommand(subcommand)
		}
	}
	return []*cobra.Command{root}
}

// withID returns a subcommand whose first argument is an id.
func withID(use, short string, most int, run func(ctx context.Context, id int64, rest []string) error) *cobra.Command {
	return command(use, short, 1, most, func(ctx context.Context, args []string) error {
		ids, err := numbers(args[:1])
		if err != nil {
			return err
		}
		return run(ctx, ids[0], args[1:])
	})
}

func decimal(id int64) string { return strconv.FormatInt(id, 10) }

func (a *app) digestNow(ctx context.Context, request api.DigestRequest) error {
	result, err := callWithKeys(ctx, a, api.DigestNow, &request, &request.Keys)
	switch {
	case err != nil:
		return err
	case result.ID != 0:
		if result.Text != "" {
			warn(result.Text)
		}
		return a.showDigest(ctx, result.ID)
	}
	return a.show(api.Digest{Sections: []api.DigestSection{}, Notes: []string{result.Text}}, func() {
		stdout.Println(text.Clean(result.Text))
		hint("`otomo digest privacy` lists the sources; `otomo digest privacy SOURCE digest` lets one in.")
	})
}

func (a *app) showDigest(ctx context.Context, id int64) error {
	d, err := call(ctx, a, api.DigestRead, api.DigestID{ID: id})
	if err != nil {
		return err
	}
	return a.show(d, func() {
		paint := term.PainterFor(os.Stdout)
		style := brief.Style{Colour: bool(paint)}
		if term.Is(os.Stdout) {
			style.Width = term.Width(os.Stdout)
		}
		stdout.Println(numbered(d).Text(style))
		for _, line := range d.Footer {
			stdout.Println(paint.Paint(term.Dim, text.Clean(line)))
		}
		stdout.Println(paint.Paint(term.Dim, text.Clean(fmt.Sprintf("Digest %d · %s", d.ID, d.Byline))))
		for _, note := range d.Notes {
			stdout.Println(paint.Paint(term.Yellow, text.Clean(note)))
		}
		hint("`otomo digest why N` shows an entry's sources; also open, done, snooze and send.")
		if len(d.More) > 0 {
			hint(fmt.Sprintf("`otomo digest rest %d` shows what is not listed.", d.ID))
		}
	})
}

// numbered puts before each headline the number by which commands name its entry.
func numbered(d api.Digest) brief.Digest {
	shown := brief.Digest{Title: d.Title}
	for _, section := range d.Sections {
		var entries []brief.Entry
		for _, e := range section.Entries {
			label := strings.TrimSuffix(fmt.Sprint(e.ID, ", ", e.Status), ", ")
			entries = append(entries, brief.Entry{Headline: "[" + label + "] " + e.Headline, Explanation: e.Explanation, Evidence: e.Evidence, Sources: e.Sources})
		}
		shown.Sections = append(shown.Sections, brief.Section{Title: section.Title, Entries: entries})
	}
	return shown
}

func (a *app) digestReadingCommands() []*cobra.Command {
	list := command("list", "List the digests, newest first", 0, 0, func(ctx context.Context, _ []string) error {
		home, err := call(ctx, a, api.DigestHome, api.None{})
		if err != nil {
			return err
		}
		return showList(a, home.Digests, home.Empty, func(d api.DigestSummary) []string {
			return []string{decimal(d.ID), map[bool]string{true: "unread"}[d.Unread], d.Byline, d.Title}
		})
	})
	show := command("show [ID]", "Show a digest, or the newest, and mark it read", 0, 1, func(ctx context.Context, args []string) error {
		ids, err := numbers(args)
		if err != nil {
			return err
		}
		return a.showDigest(ctx, append(ids, 0)[0])
	})
	rest := command("rest [ID]", "List what found no room in a digest, or in the newest", 0, 1, func(ctx context.Context, args []string) error {
		ids, err := numbers(args)
		if err != nil {
			return err
		}
		left, err := call(ctx, a, api.DigestRest, api.DigestID{ID: append(ids, 0)[0]})
		if err != nil {
			return err
		}
		return showList(a, left, "Nothing that was left out of it is kept.", citationRow)
	})
	remove := withID("remove ID", "Delete a digest, and the memory of it", 1, func(ctx context.Context, id int64, _ []string) error {
		return tellDone(ctx, a, api.DigestRemove, api.DigestID{ID: id}, "Deleted.")
	})
	seen := command("seen", "Mark the backlog seen and every digest read", 0, 0, func(ctx context.Context, _ []string) error {
		return tellDone(ctx, a, api.DigestSeen, api.None{}, "Everything is marked seen.")
	})
	status := command("status", "Say what the digest is doing", 0, 0, func(ctx context.Context, _ []string) error {
		home, err := call(ctx, a, api.DigestHome, api.None{})
		if err != nil {
			return err
		}
		return a.show(home, func() {
			stdout.Printf("%s · %s\n", home.Activity.Text, text.Count(home.Unread, "unread digest"))
			for _, problem := range home.Problems {
				stdout.Println(text.Clean(problem))
			}
		})
	})
	return []*cobra.Command{list, show, rest, remove, seen, status}
}

func (a *app) digestPrivacyCommand() *cobra.Command {
	row := func(p api.SourcePrivacy) []string { return []string{p.Source, p.Label, p.Detail} }
	cmd := command("privacy [SOURCE... MODE]", "List the sources seen, or set what is kept of some", 0, -1, func(ctx context.Context, args []string) error {
		if len(args) == 0 {
			sources, err := call(ctx, a, api.DigestSources, api.None{})
			if err != nil {
				return err
			}
			return showList(a, sources, "No notification has been heard yet.", row)
		} else if len(args) == 1 {
			return errors.New("give a source and then a mode: ignore, count, digest, agent or default")
		}
		var changed []api.SourcePrivacy
		for _, source := range args[:len(args)-1] {
			p, err := call(ctx, a, api.DigestSetPrivacy, api.PrivacyChange{Source: source, Mode: api.PrivacyMode(strings.ToLower(args[len(args)-1]))})
			if err != nil {
				return err
			}
			changed = append(changed, p)
		}
		return showList(a, changed, "", row)
	})
	cmd.Long = cmd.Short + `.

  ignore    keep nothing
  count     keep only that something came, and when
  digest    keep the text, for digests
  agent     as digest, and an entry may be sent to your default agent
  default   ignore for private messengers and password managers, else count

Ignore and count erase at once what was kept, wherever it is.`
	return cmd
}

func (a *app) digestEraseCommand() *cobra.Command {
	var agree func(context.Context, string) error
	cmd := command("erase KIND", "Delete digests, notifications, memory, rules, templates, research, connectors or all", 1, 1, func(ctx context.Context, args []string) error {
		kind, err := digest.FindKind(args[0])
		if err == nil {
			err = agree(ctx, kind.Question)
		}
		if err != nil {
			return err
		}
		return tellDone(ctx, a, api.DigestErase, api.DigestData{Kind: kind.Name}, "Deleted.")
	})
	agree = consent(cmd)
	return cmd
}
