package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strconv"

	"mvdan.cc/sh/v3/shell"

	"otomo/internal/api"
	"otomo/internal/cli/term"
	"otomo/internal/sys/text"
)

// suggest answers as well as can be done with no model.
func (a *app) suggest(ctx context.Context, c *console, question, howToConnect string) error {
	matches, err := api.Suggest.Call(ctx, c.Client, api.Query{Text: question})
	if err != nil {
		return err
	}
	warn(howToConnect)
	if a.json {
		if err := printJSON(map[string]any{"error": howToConnect, "suggestions": matches}); err != nil {
			return err
		}
		return errReported
	}
	if len(matches) == 0 {
		return errReported
	}
	fmt.Fprintln(os.Stderr, "\nMeanwhile, these match:")
	n := 0
	if err := showList(a, matches, "", func(s api.Suggestion) []string {
		n++
		return []string{strconv.Itoa(n), s.Kind, s.Title, text.Cut(s.Detail, 70)}
	}); err != nil || c.keyboard == nil || !term.Is(os.Stdout) {
		return errReported
	}
	choice, err := c.keyboard.Choose(ctx, "Run", len(matches))
	if err != nil || choice < 0 {
		return errReported
	}
	pick := matches[choice]
	if pick.Usage != "" {
		if pick.Args, err = askArguments(ctx, c.keyboard, pick); err != nil {
			return err
		}
	}
	reply, err := c.callTool(ctx, api.ToolCall{Name: pick.Tool, Args: pick.Args, Picked: true})
	var printed struct{ Stdout string }
	if json.Unmarshal(reply.Result, &printed) == nil {
		stdout.Print(text.Clean(printed.Stdout))
	}
	if err == nil {
		c.stepEnded(reply.Step)
		err = c.followUp(ctx, reply.Step)
	}
	if err == nil && reply.Step.Problem != "" {
		return errReported
	}
	return err
}

func askArguments(ctx context.Context, keyboard *term.Keyboard, pick api.Suggestion) (json.RawMessage, error) {
	fmt.Fprintln(os.Stderr, text.Line("usage: "+pick.Title+" "+pick.Usage, 300))
	line, err := keyboard.Line(ctx, text.Line(pick.Title, 100)+" ")
	if err != nil {
		return nil, err
	}
	words, err := shell.Fields(line, nil)
	if err != nil {
		return nil, fmt.Errorf("reading the arguments: %w", err)
	}
	var params map[string]any
	if err := json.Unmarshal(pick.Args, &params); err != nil {
		return nil, err
	}
	params["args"] = words
	return json.Marshal(params)
}
