package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"otomo/internal/api"
)

func (a *app) webCommand() *cobra.Command {
	search := command("search WORDS", "Search as the assistant does", 1, -1, func(ctx context.Context, words []string) error {
		return useTool(ctx, a, "web_search", map[string]any{"query": strings.Join(words, " ")}, printFindings)
	})
	var part int
	read := command("read URL", "Print a page as the assistant reads it", 1, 1, func(ctx context.Context, args []string) error {
		return useTool(ctx, a, "web_fetch", map[string]any{"url": args[0], "part": part}, func(page api.PagePart) {
			stdout.Println(page.Text)
			if page.Part < page.Parts {
				warn(fmt.Sprintf("that was part %d of %d; --part %d prints the next", page.Part, page.Parts, page.Part+1))
			}
		})
	})
	read.Flags().IntVar(&part, "part", 1, "which part of a long page")
	web := command("web", "Search the web, read a page, or store a key for Brave Search", 0, 0, nil)
	web.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	web.AddCommand(search, read, a.searchKeyCommand())
	return web
}

// useTool calls a tool as the user's own pick, and shows its result.
func useTool[R any](ctx context.Context, a *app, name string, params map[string]any, plain func(R)) error {
	args, err := json.Marshal(params)
	if err != nil {
		return err
	}
	request := api.ToolCall{Name: name, Args: args, Picked: true}
	reply, err := callWithKeys(ctx, a, api.CallTool, &request, &request.Keys)
	if err != nil {
		return err
	} else if reply.Step.Problem != "" {
		return errors.New(reply.Step.Problem)
	}
	var result R
	if err := json.Unmarshal(reply.Result, &result); err != nil {
		return err
	}
	return a.show(result, func() { plain(result) })
}

func printFindings(found api.Findings) {
	if found.Answer != "" {
		stdout.Print(found.Answer, "\n\n")
	}
	if len(found.Results) == 0 {
		hint("Nothing was found.")
	}
	for _, hit := range found.Results {
		stdout.Print(strings.TrimSpace(hit.Title+"\n"+hit.URL+"\n"+hit.Snippet), "\n\n")
	}
}

func (a *app) searchKeyCommand() *cobra.Command {
	var erase bool
	cmd := command("key", "Store a key for Brave Search, asked for or read from stdin, and search with it", 0, 0, func(ctx context.Context, _ []string) (err error) {
		var key api.SearchKey
		if !erase {
			if key.Key, err = needSecret(ctx, "API key for Brave Search: "); err != nil {
				return err
			}
		}
		done, err := call(ctx, a, api.SetSearchKey, key)
		if err != nil {
			return err
		}
		return a.show(done, func() { stdout.Println(done.Message) })
	})
	cmd.Flags().BoolVar(&erase, "erase", false, "erase the stored key")
	return cmd
}
