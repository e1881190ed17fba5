package acp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"otomo/internal/sys/proc"
)

// An eraser deletes a session from an agent's own store, for an agent that works in dir.
type eraser func(ctx context.Context, runner *proc.Runner, dir, session string) error

// Erase has a harness delete its copy of a session.
func (p *Pool) Erase(ctx context.Context, name, session string) error {
	s, erase := p.slots[name], harnessNamed(name).erase
	if erase == nil {
		return p.use(ctx, name, func(string) {}, func(a *agent) error {
			if a.session == session {
				a.leave(ctx)
			}
			_, err := a.setUp(ctx, "session/delete", object{"sessionId": session})
			return err
		})
	}
	if err := s.take(ctx); err != nil {
		return err
	}
	// A process that has had the session open may hold a lock on it, or write it again.
	if s.agent != nil && slices.Contains(s.agent.opened, session) {
		s.stop()
	} else if s.agent != nil {
		s.coolAfter(p.keepWarm())
	}
	s.leave()
	return erase(ctx, p.box.Runner, p.dir, session)
}

func eraseBy(argv ...string) eraser {
	return func(ctx context.Context, runner *proc.Runner, dir, session string) error {
		_, err := runner.Output(ctx, proc.Cmd{Argv: slices.Concat(argv, []string{session}), Dir: dir, Timeout: startTime})
		return err
	}
}

// eraseGemini removes the files itself. Gemini's own command, given the id of a session
// that is gone, reads its first digits as a position and deletes another.
func eraseGemini(_ context.Context, runner *proc.Runner, dir, session string) error {
	project := filepath.Join(cmp.Or(runner.Getenv("GEMINI_CLI_HOME"), runner.Getenv("HOME")), ".gemini/tmp", filepath.Base(dir))
	root, err := os.OpenRoot(project)
	if err != nil {
		return err
	}
	defer root.Close()
	chats, _ := fs.Glob(root.FS(), fmt.Sprintf("chats/session-*-%.8s.json*", session)) // a bad pattern matches none
	if len(chats) == 0 {
		return errors.New("it is not in " + project)
	}
	for _, name := range append(chats, "tool-outputs/session-"+session) {
		err = errors.Join(err, root.RemoveAll(name))
	}
	return err
}
