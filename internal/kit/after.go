package kit

import (
	"context"
	"fmt"
	"strings"
	"time"

	"otomo/internal/gate/shell"
	"otomo/internal/kit/clients"
	"otomo/internal/kit/lint"
	"otomo/internal/kit/output"
	"otomo/internal/kit/trim"
)

const (
	// maxLinted bounds the files of one edit that are linted, and lintTime all of them together.
	maxLinted = 5
	lintTime  = 15 * time.Second
	// framing is room for what trim puts around a folded output.
	framing = 200
)

// after looks at a tool call that has ended.
func (c *call) after(ctx context.Context) {
	r, s := c.result(), c.session()
	if s.Compacted {
		c.resume(false)
	}
	if !c.isShell() {
		if files := c.editedFiles(c.Dirs.Home); len(files) > 0 && !r.failed {
			c.noteWork(files, "")
			c.lint(ctx, files)
		}
		return
	}
	if g, ok := s.Snapshots[c.callKey()]; ok {
		c.update(func(s *session) { delete(s.Snapshots, c.callKey()) })
		if !r.running {
			c.settle(ctx, g, true)
		}
	}
	status, known := 0, true
	if c.Client.Name == clients.Codex {
		status, known = c.codexExit(len(r.output))
		r.failed = status != 0
	}
	v := c.analyse()
	if c.Config.Kit.HardStop && c.watchKeys(ctx, v, r, s.Stop) {
		return
	}
	if !r.failed && v.Effect != shell.Read {
		c.noteWork(v.Writes, committed(v, r.output))
	}
	if c.Config.Kit.Trim && !r.running && !c.ForScript {
		c.trim(r, status, known)
	}
}

// trim replaces the output with a shorter one. For Codex that replaces the exit
// status too, so it must be known.
func (c *call) trim(r result, status int, known bool) {
	if c.Client.Name == clients.Claude && (r.failed || r.fields == nil || r.fields["persistedOutputPath"] != nil) {
		return
	}
	short, folded := trim.Fold(c.Input.Command, r.output, r.failed)
	// Past its limit, the client would cut out lines that it shows of the whole.
	if !folded || c.Client.MaxOutput > 0 && len(short)+framing > c.Client.MaxOutput {
		return
	}
	// Codex writes its transcript on another thread, which may be a moment behind.
	for try := 0; !known && c.Transcript != "" && try < 20; try++ {
		time.Sleep(25 * time.Millisecond)
		status, known = c.codexExit(len(r.output))
	}
	if !known {
		return
	}
	if c.Client.Name == clients.Codex {
		short = fmt.Sprintf("Process exited with code %d\nOutput:\n%s", status, short)
	}
	if id, err := output.New(c.Dirs.State).Save(c.Input.Command, r.output, short); c.check(err) {
		c.reply.Output, c.reply.fields = fmt.Sprintf("%s\n[`otomo output %s` prints it all]", strings.TrimRight(short, "\n"), id), r.fields
	}
}

func (c *call) lint(ctx context.Context, files []string) {
	if !c.Config.Kit.Lint {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, lintTime)
	defer cancel()
	for _, file := range files[:min(len(files), maxLinted)] {
		c.tell(lint.File(ctx, c.runner, file))
	}
}
