package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"otomo/internal/api"
	"otomo/internal/sys/atomicfile"
	"otomo/internal/sys/text"
	"otomo/internal/tools"
)

func (a *app) toolCommand() *cobra.Command {
	list := command("list", "List the tools; --json adds their parameters", 0, 0, func(ctx context.Context, _ []string) error {
		offered, err := call(ctx, a, api.ListTools, api.None{})
		if err != nil {
			return err
		}
		return showList(a, offered, "Every tool is switched off.", func(t api.Tool) []string {
			first, _, _ := strings.Cut(t.Description, ". ")
			return []string{t.Name, text.Cut(strings.TrimSuffix(first, "."), 90)}
		})
	})
	return family("tool", "Use the toolbox directly, through the gate", list, a.toolCallCommand())
}

func (a *app) toolCallCommand() *cobra.Command {
	var imageFile string
	cmd := command("call NAME [JSON]", "Call one tool, and print its reply as JSON", 1, 2, func(ctx context.Context, args []string) error {
		params, err := toolArguments(ctx, args[1:])
		if err != nil {
			return err
		}
		c, err := a.openConsole(ctx)
		if err != nil {
			return err
		}
		defer c.Close()
		reply, err := c.callTool(ctx, api.ToolCall{Name: args[0], Args: params})
		if err != nil {
			return err
		}
		if err := printJSON(reply.Result); err != nil {
			return err
		}
		if reply.PNG != nil && imageFile == "" {
			hint("--image FILE saves the picture.")
		} else if reply.PNG != nil {
			if err := atomicfile.Write(imageFile, reply.PNG, 0o600); err != nil {
				return err
			}
		}
		if err := c.followUp(ctx, reply.Step); err != nil || reply.Step.Problem == "" {
			return err
		}
		return errors.New(reply.Step.Problem)
	})
	cmd.Long = cmd.Short + `. With "-" for JSON, the arguments come from stdin.`
	cmd.Example = `  otomo tool call omarchy_theme '{"action": "list"}'`
	cmd.Flags().StringVar(&imageFile, "image", "", "save a returned picture as this PNG `FILE`")
	cmd.ValidArgsFunction = complete(a, api.ListTools, api.None{}, func(t api.Tool) string { return t.Name })
	return cmd
}

func toolArguments(ctx context.Context, args []string) (raw json.RawMessage, err error) {
	switch {
	case len(args) == 0:
		return nil, nil
	case args[0] == "-":
		if raw, err = io.ReadAll(io.LimitReader(stdin(ctx), tools.MaxArguments+1)); err != nil {
			return nil, err
		}
		raw = bytes.TrimPrefix(raw, []byte("\ufeff"))
	default:
		raw = []byte(args[0])
	}
	if len(raw) > tools.MaxArguments {
		return nil, tools.ErrTooLarge
	}
	var object map[string]json.RawMessage
	if err := json.Unmarshal(raw, &object); err != nil {
		return nil, fmt.Errorf(`the arguments must be one JSON object, such as '{"query": "volume"}': %w`, err)
	}
	return raw, nil
}

func (c *console) callTool(ctx context.Context, call api.ToolCall) (api.ToolReply, error) {
	defer c.settle()
	return api.CallTool.Call(ctx, c.Client, call)
}

// complete offers the items that a method lists, each as "value" or "value\tdescription".
func complete[P, T any](a *app, method api.Method[P, []T], params P, offer func(T) string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) (offers []cobra.Completion, _ cobra.ShellCompDirective) {
		items, _ := call(cmd.Context(), a, method, params) // with an error, there is nothing to offer
		for _, item := range items {
			offers = append(offers, offer(item))
		}
		return offers, cobra.ShellCompDirectiveNoFileComp
	}
}
