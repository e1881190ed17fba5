package voice

import (
	"context"
	"errors"
	"slices"
	"time"

	"otomo/internal/sys/await"
)

// errDone is the cause of a job's orderly end.
var errDone = errors.New("done")

// A kind is one use of the microphone and the speaker.
type kind int

const (
	talking kind = iota
	dictating
	reading
	trying
)

// A job is one use, from when it is asked for until it has let go.
type job struct {
	kind   kind
	ctx    context.Context
	cancel context.CancelCauseFunc
	// nudged is raised when the user says that they have finished speaking, or want to speak.
	nudged await.Signal
	done   chan struct{}
	// before is the job that this one replaces, and talk is set for a conversation.
	before *job
	talk   *conversation
}

func newJob(ctx context.Context, k kind) *job {
	j := &job{kind: k, nudged: await.NewSignal(), done: make(chan struct{})}
	j.ctx, j.cancel = context.WithCancelCause(ctx)
	return j
}

// claim makes j the current job, and ends the one before it. [Service.do] must follow.
func (s *Service) claim(j *job) *job {
	s.mu.Lock()
	defer s.mu.Unlock()
	if j.before, s.job = s.job, j; j.before != nil {
		j.before.cancel(errDone)
	}
	if s.stopped {
		j.cancel(errDone)
	}
	s.stirred.Raise()
	return j
}

// do runs a claimed job once the one before it has let go. Being ended is no error.
func (s *Service) do(j *job, work func(context.Context) error) error {
	defer func() {
		j.cancel(errDone)
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.job == j {
			s.job = nil
		}
		close(j.done)
		s.stirred.Raise()
	}()
	if j.before != nil {
		<-j.before.done
		j.before = nil
	}
	ctx, end := s.deps.Begin(j.ctx)
	defer end()
	if ctx.Err() != nil {
		return nil
	}
	return failure(work(ctx))
}

// outcome returns the reason why ctx ended if it did, since err then only echoes that.
func outcome(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return failure(err)
}

// failure returns err, unless that only says that something was ended.
func failure(err error) error {
	if errors.Is(err, errDone) || errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

func (s *Service) current() *job {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.job
}

// running returns the job under way if it is of one of the kinds, or nil.
func (s *Service) running(kinds ...kind) *job {
	if j := s.current(); j != nil && j.ctx.Err() == nil && slices.Contains(kinds, j.kind) {
		return j
	}
	return nil
}

// end ends the job under way if it is of one of the kinds.
func (s *Service) end(kinds ...kind) {
	if j := s.running(kinds...); j != nil {
		j.cancel(errDone)
	}
}

var errSuspended = errors.New("the computer was suspended; start again")

// watchSuspend returns a function that reports whether the machine has been suspended
// since. Go's timers stand still meanwhile, so nothing else would show it.
func (s *Service) watchSuspend() func() bool {
	before := s.asleep()
	return func() bool { return s.asleep()-before > time.Second }
}
