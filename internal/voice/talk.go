package voice

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/sys/rescue"
	"otomo/internal/sys/text"
)

const (
	// errorTime is how long an error stays on the surface.
	errorTime = 12 * time.Second
	// recall is how long after a conversation has closed "forget that" still means that one.
	recall = 5 * time.Minute
	// lockCheck is how often an open microphone asks whether the screen is locked.
	lockCheck = 2 * time.Second
)

// Toggle starts a conversation, or nudges the one under way.
func (s *Service) Toggle(caller Caller) {
	switch j := s.running(talking); {
	case j == nil:
		s.Start(caller)
	case j.talk.cfg.Voice.Engine == config.LiveVoice:
		j.cancel(errDone)
	default:
		j.nudged.Raise()
	}
}

// Start starts a new conversation, in place of any under way.
func (s *Service) Start(caller Caller) {
	s.mu.Lock()
	s.keys = caller.Keys
	s.mu.Unlock()
	s.start(caller, nil)
}

func (s *Service) start(caller Caller, opening []int16) {
	c := s.newConversation(context.Background(), caller, opening)
	go func() {
		if err := s.do(c.job, c.run); err != nil {
			slog.Warn("a conversation failed", "error", err)
		}
	}()
}

// Talk holds a conversation for a terminal, and returns its id if anything was saved.
func (s *Service) Talk(ctx context.Context, caller Caller) (string, error) {
	c := s.newConversation(ctx, caller, nil)
	err := s.do(c.job, c.run)
	return c.savedAs(), err
}

func (s *Service) newConversation(ctx context.Context, caller Caller, opening []int16) *conversation {
	c := &conversation{service: s, job: newJob(ctx, talking), cfg: s.deps.Config.Current(), caller: caller, opening: opening}
	c.job.talk = c
	s.claim(c.job)
	return c
}

// run holds the conversation from its first phase to its last.
func (c *conversation) run(ctx context.Context) (err error) {
	s := c.service
	s.board.update(func(v *api.VoiceState) { *v = cleared(*v, api.VoiceConnecting) })
	defer func() {
		err = cmp.Or(outcome(ctx, err), c.close(context.WithoutCancel(ctx)))
		if err != nil && c.caller.Emit == nil {
			s.showError(err)
		} else {
			s.board.update(func(v *api.VoiceState) { *v = cleared(*v, api.VoiceIdle) })
		}
	}()
	defer rescue.Into(&err)
	if _, err := s.settings(); err != nil {
		return err
	}
	go c.endWhenLocked(ctx)

	n := needs{listen: true, speak: true, live: c.cfg.Voice.Engine == config.LiveVoice, opening: c.opening, tick: c.tick}
	converse := func(ctx context.Context) error { return s.Live.Converse(ctx, c) }
	if !n.live {
		l, err := newLocal(ctx, c)
		if err != nil {
			return err
		}
		n.speak, converse = l.say != nil, l.converse
	}
	return s.withRig(ctx, c.cfg.Voice, n, func(ctx context.Context, r *rig) error {
		c.rig = r
		return converse(ctx)
	})
}

// cleared returns a state with nothing left of a conversation but the time that was paid for.
func cleared(v api.VoiceState, phase api.VoicePhase) api.VoiceState {
	v.Phase, v.Conversation, v.Captions, v.Hearing = phase, "", []api.Caption{}, false
	v.Activity, v.Notice, v.Error, v.ClosesAt = "", "", "", 0
	if phase == api.VoiceConnecting {
		v.PaidSeconds, v.CapSeconds = 0, 0
	}
	return v
}

func (s *Service) showError(err error) {
	closes := time.Now().Add(errorTime).UnixMilli()
	s.board.update(func(v *api.VoiceState) {
		*v = cleared(*v, api.VoiceFailed)
		v.Error, v.ClosesAt = text.Line(err.Error(), 400), closes
	})
	time.AfterFunc(errorTime, func() {
		s.board.update(func(v *api.VoiceState) {
			if v.Phase == api.VoiceFailed && v.ClosesAt == closes {
				*v = cleared(*v, api.VoiceIdle)
			}
		})
	})
}

// endWhenLocked keeps whoever comes by a locked screen from talking to the user's assistant.
func (c *conversation) endWhenLocked(ctx context.Context) {
	for ticks := time.Tick(lockCheck); !c.service.deps.Locked(ctx); {
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
	c.job.cancel(errLocked)
}

// close waits for the turn under way, and then erases the conversation if that was asked for.
func (c *conversation) close(ctx context.Context) error {
	c.job.cancel(errDone)
	c.turn.Lock()
	defer c.turn.Unlock()
	c.mu.Lock()
	c.closed = true
	id, forget := c.id, c.forget
	c.mu.Unlock()

	s := c.service
	s.mu.Lock()
	if id != "" {
		s.last, s.lastEnded = id, time.Now().Round(0) // so that a suspend counts
	}
	recent := time.Since(s.lastEnded) < recall
	s.mu.Unlock()
	if !forget || !recent {
		return nil
	}
	c.mu.Lock()
	c.id = ""
	c.mu.Unlock()
	return s.forgetLast(ctx)
}

func (s *Service) forgetLast(ctx context.Context) error {
	s.mu.Lock()
	id := s.last
	s.last, s.lastEnded = "", time.Time{}
	s.mu.Unlock()
	if id == "" {
		return errors.New("there is no spoken conversation to forget; `otomo history` lists and deletes older ones")
	}
	return s.deps.Agent.Forget(ctx, id)
}

// Forget ends the conversation and erases it, or with none under way the last one.
func (s *Service) Forget(ctx context.Context) error {
	if j := s.running(talking); j != nil {
		j.cancel(errDone)
		if <-j.done; j.talk.savedAs() == "" {
			return nil
		}
	}
	return s.forgetLast(ctx)
}

// Cancel ends whatever is under way, and dismisses an error.
func (s *Service) Cancel() {
	s.end(talking, dictating, reading, trying)
	s.board.update(func(v *api.VoiceState) {
		if v.Phase == api.VoiceFailed {
			*v = cleared(*v, api.VoiceIdle)
		}
	})
}

// EndAfterReply ends the conversation once the turn under way is over and its
// reply has been heard. It reports whether there is a conversation.
func (s *Service) EndAfterReply() bool {
	j := s.running(talking)
	if j != nil {
		j.talk.change(func() { j.talk.ending, j.talk.settled = true, time.Now() })
	}
	return j != nil
}
