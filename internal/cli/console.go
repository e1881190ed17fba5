package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"otomo/internal/api"
	"otomo/internal/cli/term"
	"otomo/internal/sys/text"
)

// A console shows a turn as it happens: the answer on stdout, and on stderr its
// progress and its cards.
type console struct {
	*link
	keyboard *term.Keyboard // nil with nobody to ask
	paint    term.Painter   // for stderr
	styled   bool           // whether stdout gets styled Markdown
	silent   bool           // whether the answer waits for the end, as JSON

	mu       sync.Mutex
	markdown term.Markdown
	midLine  bool        // the answer's last line is not ended
	status   bool        // a passing line is showing
	card     *openCard   // the one being asked
	backlog  []api.Event // what arrived meanwhile
}

// openConsole connects to the daemon, as a terminal if someone is at one.
func (a *app) openConsole(ctx context.Context) (*console, error) {
	c := &console{
		keyboard: term.OpenKeyboard(),
		paint:    term.PainterFor(os.Stderr),
		styled:   bool(term.PainterFor(os.Stdout)),
		silent:   a.json,
	}
	role := api.Script
	if c.keyboard != nil {
		role = api.Terminal
	}
	var err error
	c.link, err = a.connect(ctx, role, func(e api.Event) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.handle(ctx, e)
	})
	return c, err
}

func (c *console) handle(ctx context.Context, e api.Event) {
	if c.card != nil {
		if e.Type != api.CardClosed || e.Card.ID != c.card.id {
			c.backlog = append(c.backlog, e)
			return
		}
		c.closeCard()
		backlog := c.backlog
		c.backlog = nil
		for _, e := range backlog {
			c.handle(ctx, e)
		}
		return
	}
	switch e.Type {
	case api.TextEvent:
		c.write(text.Clean(e.Text))
	case api.NoticeEvent:
		c.breakLine()
		fmt.Fprintln(os.Stderr, c.paint.Paint(term.Dim, text.Line(e.Text, 500)))
	case api.StepStarted:
		c.passing(e.Step.Summary)
	case api.StepEnded:
		c.stepEnded(*e.Step)
	case api.CardOpened:
		c.openCard(ctx, *e.Card)
	}
}

func (c *console) write(piece string) {
	if c.silent || piece == "" {
		return
	}
	c.clearStatus()
	c.midLine = !strings.HasSuffix(piece, "\n")
	if c.styled {
		piece = c.markdown.Write(piece)
	}
	stdout.Print(piece)
}

// breakLine makes room for a line that is not part of the answer.
func (c *console) breakLine() {
	c.clearStatus()
	stdout.Print(c.markdown.Flush())
	if c.midLine {
		stdout.Println()
		c.midLine = false
	}
}

func (c *console) clearStatus() {
	if c.status {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
		c.status = false
	}
}

// passing shows a line that the next output replaces.
func (c *console) passing(line string) {
	c.breakLine()
	if c.paint {
		// With wrapping off, the line stays one row that can be erased.
		fmt.Fprint(os.Stderr, "\x1b[?7l"+c.paint.Paint(term.Dim, "· "+text.Line(line, term.Width(os.Stderr)-3))+"\x1b[?7h")
		c.status = true
	}
}

// stepEnded shows every step to a person, and to a script only the refusals.
func (c *console) stepEnded(s api.Step) {
	c.breakLine()
	if term.Is(os.Stderr) {
		fmt.Fprintln(os.Stderr, drawStep(c.paint, s.Summary, s.Problem))
	} else if s.Refused {
		warn(s.Problem)
	}
}

func drawStep(paint term.Painter, summary, problem string) string {
	switch {
	case problem == "":
		return paint.Paint(term.Green, "✓ ") + paint.Paint(term.Dim, text.Line(summary, 500))
	case !strings.HasSuffix(problem, summary):
		problem = summary + ": " + problem
	}
	return paint.Paint(term.Red, "✗ ") + paint.Paint(term.Dim, text.Line(problem, 1000))
}

// waiting shows that a call is under way, until its first output.
func (c *console) waiting(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.passing(line)
}

// settle leaves the terminal on a clean line once a call has ended.
func (c *console) settle() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closeCard()
	c.backlog = nil
	c.breakLine()
}

// followUp offers what the user can do about the steps of a finished call.
func (c *console) followUp(ctx context.Context, steps ...api.Step) error {
	var offered []string
	for _, s := range steps {
		if s.RunYourself == "" || slices.Contains(offered, s.RunYourself) {
			continue
		}
		offered = append(offered, s.RunYourself)
		fmt.Fprintf(os.Stderr, "This needs root, so it is yours to run:\n  %s\n", c.paint.Paint(term.Cyan, s.RunYourself))
		if c.keyboard == nil {
			continue
		}
		if c.keyboard.Agrees(ctx, "Type it into a new terminal, for you to confirm there?") {
			if _, err := api.TypeCommand.Call(ctx, c.Client, api.Command{Line: s.RunYourself}); err != nil {
				return err
			}
		}
	}
	if slices.ContainsFunc(steps, func(s api.Step) bool { return s.Undoable }) {
		hint("`otomo undo` takes this back.")
	}
	return nil
}
