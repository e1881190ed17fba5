package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"otomo/internal/api"
	"otomo/internal/cli/term"
	"otomo/internal/clip"
	"otomo/internal/desktop/screen"
)

func (a *app) askCommand() *cobra.Command {
	var q api.Question
	var attached attachments
	cmd := command("ask [TEXT]", "Ask a question, or for something to be done", 0, -1, func(ctx context.Context, args []string) error {
		q.Text = strings.TrimSpace(strings.Join(args, " "))
		if err := attachStdin(ctx, &q); err != nil {
			return err
		}
		c, err := a.openConsole(ctx)
		if err != nil {
			return err
		}
		defer c.Close()
		q.Keys = c.keys
		if err := attached.addTo(ctx, c.Client, &q); err != nil {
			return err
		}
		if q.Text == "" && q.Attachment == "" && q.Images == nil {
			return a.chat(ctx, c, q)
		}
		_, err = a.ask(ctx, c, q)
		return err
	})
	cmd.Long = cmd.Short + ".\n\nPiped text or a piped picture is attached. With no TEXT, a terminal gets a\nconversation; Ctrl-D ends it."
	cmd.Example = `  otomo ask "make the screen warmer"
  otomo ask -c "a bit more"
  otomo ask --clip "what does this error mean?"
  journalctl -b -p err | otomo ask "what went wrong?"`
	cmd.Flags().BoolVarP(&q.Continue, "continue", "c", false, "carry on the latest conversation")
	cmd.Flags().StringVar(&q.Conversation, "conversation", "", "carry on the conversation with this `ID`")
	cmd.Flags().StringVarP(&q.Model, "model", "m", "", "answer with this `PROVIDER/MODEL`")
	attached.addFlags(cmd)
	return cmd
}

func attachStdin(ctx context.Context, q *api.Question) error {
	if info, err := os.Stdin.Stat(); err != nil || info.Mode()&os.ModeCharDevice != 0 {
		return nil
	}
	data, err := io.ReadAll(io.LimitReader(stdin(ctx), api.MaxImage+1))
	if err != nil {
		return fmt.Errorf("reading the piped input: %w", err)
	}
	if screen.IsImage(data) {
		if q.Images = [][]byte{data}; len(data) > api.MaxImage {
			return fmt.Errorf("the piped picture is larger than %d MiB", api.MaxImage>>20)
		}
		return nil
	}
	switch q.Attachment, err = clip.DecodeText(data); {
	case len(q.Attachment) > api.MaxAttachment:
		return fmt.Errorf("the piped text is larger than %d MiB; cut it down with tail or grep, or name the file in your question", api.MaxAttachment>>20)
	case err != nil:
		return errors.New("the piped input is neither text nor a picture")
	}
	return nil
}

// chat asks question after question in one conversation.
func (a *app) chat(ctx context.Context, c *console, q api.Question) error {
	if c.keyboard == nil {
		return errors.New(`there is no question; try: otomo ask "what is playing?"`)
	}
	hint("Ctrl-C stops an answer, and Ctrl-D leaves.")
	editor := c.keyboard.NewEditor(ctx, c.paint.Paint(term.Bold, "› "))
	stopTurn := func() { _, _ = api.Cancel.Call(ctx, c.Client, api.None{}) } // the turn reports a daemon that has gone
	for {
		var err error
		if q.Text, err = editor.Line(); errors.Is(err, io.EOF) || q.Text == "exit" || q.Text == "quit" {
			return nil
		} else if err != nil {
			return err
		}
		if q.Text == "" {
			continue
		}
		a.onInterrupt.Store(&stopTurn)
		answer, err := a.ask(ctx, c, q)
		a.onInterrupt.Store(nil)
		if answer.Conversation != "" {
			q.Conversation = answer.Conversation
		}
		if ctx.Err() != nil || errors.Is(err, api.ErrGone) {
			return err
		} else if err != nil && !errors.Is(err, errReported) {
			warn(err.Error())
		}
	}
}

func (a *app) ask(ctx context.Context, c *console, q api.Question) (api.Answer, error) {
	c.waiting("Thinking")
	answer, err := api.Ask.Call(ctx, c.Client, q)
	c.settle()
	if refusal, ok := errors.AsType[*api.Error](err); ok && refusal.Code == api.CodeNoModel {
		return answer, a.suggest(ctx, c, q.Text, refusal.Message)
	}
	if err == nil && a.json {
		err = printJSON(answer)
	}
	if err == nil {
		err = c.followUp(ctx, answer.Steps...)
	}
	if err == nil && answer.Error != "" {
		err = errors.New(answer.Error)
	}
	return answer, err
}
