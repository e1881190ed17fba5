package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"otomo/internal/api"
	"otomo/internal/sys/text"
)

func (a *app) memoryCommand() *cobra.Command {
	var query api.Query
	find := func(none string) func(context.Context, []string) error {
		return func(ctx context.Context, words []string) error {
			query.Text = strings.Join(words, " ")
			facts, err := call(ctx, a, api.ListFacts, query)
			if err != nil {
				return err
			}
			return showList(a, facts, none, func(f api.Fact) []string {
				return []string{strconv.FormatInt(f.ID, 10), cmp.Or(f.Project, string(f.Scope)), f.Text}
			})
		}
	}
	list := command("list", "List the saved facts, newest first", 0, 0, find("Nothing is remembered yet."))
	search := command("search WORDS", "Search the saved facts", 1, -1, find("Nothing matches."))
	limitFlag(list, &query.Limit)
	limitFlag(search, &query.Limit)

	var project bool
	add := command("add FACT", "Save a fact", 1, -1, func(ctx context.Context, words []string) error {
		fact, err := call(ctx, a, api.AddFact, api.NewFact{Text: strings.Join(words, " "), Project: project})
		if err != nil {
			return err
		}
		return a.show(fact, func() { stdout.Printf("Saved as fact %d.\n", fact.ID) })
	})
	add.Aliases = []string{"remember"}
	add.Flags().BoolVar(&project, "project", false, "keep it for this repository or folder alone")

	forget := command("forget ID...", "Erase facts from the disk, and from history and the activity log", 1, -1, func(ctx context.Context, args []string) error {
		ids, err := numbers(args)
		if err != nil {
			return err
		}
		facts, err := call(ctx, a, api.ForgetFacts, api.Numbers{IDs: ids})
		if err != nil {
			return err
		}
		return showList(a, facts, "", func(f api.Fact) []string { return []string{"Forgot: " + f.Text} })
	})
	forget.ValidArgsFunction = complete(a, api.ListFacts, api.Query{Limit: 50}, func(f api.Fact) string {
		return fmt.Sprint(f.ID, "\t", text.Line(f.Text, 80))
	})
	return family("memory", "List, search, add and forget what Otomo remembers", list, search, add, forget)
}
