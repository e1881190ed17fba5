package voice

import (
	"context"
	"strings"
	"sync"

	"otomo/internal/api"
	"otomo/internal/voice/speech"
)

const approvalSentence = "That needs your approval, on the screen."

// A reply is one turn of a local conversation, from the question to its last sound.
type reply struct {
	// run does all of it.
	run func()
	// cancel ends the task, and hush only the speech.
	cancel, hush context.CancelFunc
	// silenced belongs to the conversation's goroutine.
	silenced bool
	// done is closed at the end, when err says why the turn never began.
	done chan struct{}
	err  error

	mu   sync.Mutex
	said strings.Builder
}

func (l *local) newReply(ctx context.Context, question string) *reply {
	r := &reply{done: make(chan struct{})}
	task, cancel := context.WithCancel(ctx)
	sound, hush := context.WithCancel(task)
	r.cancel, r.hush = cancel, hush
	c, say := l.conversation, l.say
	r.run = func() {
		defer close(r.done)
		defer cancel()
		n := newNarrator()
		var speaking sync.WaitGroup
		defer speaking.Wait()
		defer n.finish()
		if say != nil {
			speaking.Go(func() {
				if err := n.run(sound, say, c.Player); err != nil && sound.Err() == nil {
					c.Notify("The answer is only shown, because " + err.Error())
				}
			})
		}
		r.err = r.ask(task, c, question, n)
	}
	return r
}

// ask shows and speaks each sentence of the answer as soon as it is finished.
func (r *reply) ask(ctx context.Context, c *conversation, question string, n *narrator) error {
	speak := func(sentence string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.said.WriteString(sentence + " ")
		n.add(sentence)
	}
	c.change(func() {
		c.onCard = func() {
			if language := strings.ToLower(c.cfg.Voice.Language); language == "" || strings.HasPrefix(language, "en") {
				speak(approvalSentence)
			}
		}
	})
	var script speech.Script
	first := true
	write := func(piece string) {
		for _, sentence := range script.Write(piece) {
			speak(sentence.Spoken)
			c.Caption(api.AssistantSpeaks, " "+sentence.Shown, first)
			first = false
		}
	}
	answer, err := c.Ask(ctx, question, write)
	if ctx.Err() != nil {
		return nil
	}
	if write("\n"); answer.Error != "" {
		c.Notify(answer.Error)
	}
	return err
}

// silence ends the speech, for good.
func (r *reply) silence() {
	r.silenced = true
	r.hush()
}

// spoken returns all that it has said, or is about to. A nil reply has said nothing.
func (r *reply) spoken() string {
	if r == nil {
		return ""
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.said.String()
}
