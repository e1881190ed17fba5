package voice

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"time"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/gate"
	"otomo/internal/sys/text"
)

const (
	// maxCaptions lines are shown, each with its last maxCaption characters.
	maxCaptions, maxCaption = 6, 1200
	// wordGap is the silence that still counts as speaking.
	wordGap = 500 * time.Millisecond
	// deadTime of nothing but zeros is worth telling the user.
	deadTime = 3 * time.Second
	// GPT-Live's last reply has replyStart to begin, and has ended after replyEnd of quiet.
	replyStart, replyEnd = 3 * time.Second, 1200 * time.Millisecond

	manner = "\n\nThe user spoke this, so a word may be misheard. Your answer is read aloud: " +
		"give one to three short, plain sentences, with no Markdown, lists, code or addresses unless asked."
)

// A conversation is the [Session] of one job.
type conversation struct {
	*rig
	service *Service
	job     *job
	cfg     *config.Config
	caller  Caller
	opening []int16
	// trial is a test, which shows and saves nothing but what it cost.
	trial bool

	// turn is held while the agent answers or a line is saved.
	turn sync.Mutex

	mu sync.Mutex
	// id is its name in history, once something was saved.
	id string
	// unsaved lines came during a turn, where they would part a tool's call from its result.
	unsaved []api.Caption
	// phase is the engine's, which the next three outrank.
	phase            api.VoicePhase
	cards            int
	asking, speaking bool
	// ending makes it end after the reply, which cannot have begun before settled.
	ending         bool
	settled        time.Time
	forget, closed bool
	// onCard, if not nil, is called when the turn starts to wait for an approval.
	onCard     func()
	warnedDead bool
	// captioned is who spoke last.
	captioned string
}

// change edits the conversation, and shows the phase that results.
func (c *conversation) change(edit func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	edit()
	phase := c.phase
	switch {
	case c.closed || c.trial || phase == "":
		return
	case c.cards > 0:
		phase = api.VoiceApproval
	case c.speaking:
		phase = api.VoiceSpeaking
	case c.asking:
		phase = api.VoiceThinking
	}
	c.service.board.update(func(v *api.VoiceState) { v.Phase, v.Conversation = phase, c.id })
}

// show edits the state, unless the conversation is over.
func (c *conversation) show(edit func(*api.VoiceState)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closed && !c.forget && !c.trial {
		c.service.board.update(edit)
	}
}

func (c *conversation) emit(e api.Event) {
	if c.caller.Emit != nil {
		c.caller.Emit(e)
	}
}

func (c *conversation) savedAs() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.id
}

// tick follows the sound.
func (c *conversation) tick(r *rig) {
	dead := r.dead(deadTime)
	var deadChanged bool
	c.change(func() {
		deadChanged, c.warnedDead = c.warnedDead != (dead != nil), dead != nil
		if r.Player == nil {
			return
		}
		quiet := r.Quiet()
		c.speaking = quiet == 0 || c.speaking && quiet < wordGap
		if c.ending && c.cfg.Voice.Engine == config.LiveVoice && !c.asking && time.Since(c.settled) > replyStart && quiet > replyEnd {
			c.job.cancel(errDone)
		}
	})
	if deadChanged && dead != nil {
		c.Notify(dead.Error())
	} else if deadChanged {
		c.Notify("")
	}
}

func (c *conversation) Config() *config.Config  { return c.cfg }
func (c *conversation) Keys() map[string]string { return c.caller.Keys }

func (c *conversation) Microphone() <-chan []int16 {
	if c.mic == nil {
		return nil
	}
	return c.mic.Frames
}

func (c *conversation) SetPhase(phase api.VoicePhase) { c.change(func() { c.phase = phase }) }

func (c *conversation) SetPaid(used, limit time.Duration) {
	c.service.board.update(func(v *api.VoiceState) { v.PaidSeconds, v.CapSeconds = int(used.Seconds()), int(limit.Seconds()) })
}

func (c *conversation) Notify(notice string) {
	notice = text.Line(notice, 400)
	if c.show(func(v *api.VoiceState) { v.Notice = notice }); notice != "" {
		c.emit(api.Event{Type: api.NoticeEvent, Text: notice})
	}
}

func (c *conversation) Caption(speaker, piece string, newLine bool) {
	piece = text.Clean(piece)
	printed := piece
	c.show(func(v *api.VoiceState) {
		// The two may speak at once, so a speaker's line need not be the last.
		at := len(v.Captions) - 1
		for at >= 0 && v.Captions[at].Speaker != speaker {
			at--
		}
		if newLine = newLine || at < 0; newLine || speaker != c.captioned {
			if printed = "\n" + strings.TrimLeft(piece, " "); speaker == api.UserSpeaks {
				printed = "\n› " + printed[1:]
			}
		}
		if c.captioned = speaker; newLine {
			v.Captions = append(v.Captions[max(0, len(v.Captions)+1-maxCaptions):], api.Caption{Speaker: speaker})
			at, piece = len(v.Captions)-1, strings.TrimLeft(piece, " ")
		}
		last := &v.Captions[at]
		if line := []rune(last.Text + piece); len(line) > maxCaption {
			last.Text = "…" + string(line[len(line)-maxCaption:])
		} else {
			last.Text = string(line)
		}
	})
	c.emit(api.Event{Type: api.TextEvent, Text: printed})
}

func (c *conversation) Obey(utterance string) bool {
	switch commandIn(utterance) {
	case forgetCommand:
		c.change(func() { c.forget, c.unsaved = true, nil })
		c.job.cancel(errDone)
	case byeCommand:
		if c.change(func() { c.ending, c.settled = true, time.Now() }); c.cfg.Voice.Engine != config.LiveVoice {
			c.job.cancel(errDone)
		}
	default:
		return false
	}
	return true
}

func (c *conversation) Record(ctx context.Context, speaker, line string) error {
	var asking bool
	c.change(func() {
		if asking = c.asking; !c.trial && !c.forget && !c.closed && strings.TrimSpace(line) != "" {
			c.unsaved = append(c.unsaved, api.Caption{Speaker: speaker, Text: strings.TrimSpace(line)})
		}
	})
	if asking {
		return nil
	}
	c.turn.Lock()
	defer c.turn.Unlock()
	return c.save(ctx)
}

// save writes the unsaved lines. The caller holds turn.
func (c *conversation) save(ctx context.Context) error {
	var lines []api.Caption
	c.change(func() { lines, c.unsaved = c.unsaved, nil })
	for _, line := range lines {
		id, err := c.service.deps.Agent.Record(ctx, c.savedAs(), line.Speaker, line.Text)
		if err != nil {
			return err
		}
		c.change(func() { c.id = id })
	}
	return nil
}

func (c *conversation) Ask(ctx context.Context, question string, onText func(string)) (api.Answer, error) {
	c.turn.Lock()
	defer c.turn.Unlock()
	if c.trial || c.job.ctx.Err() != nil {
		return api.Answer{}, errors.New("the conversation is over")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.job.ctx, cancel)()
	c.change(func() { c.asking = true })

	turn := Turn{Caller: c.caller, Manner: c.manner(), Question: api.Question{
		Keys: api.Keys{Keys: c.caller.Keys}, Text: question, Conversation: c.savedAs(), Model: c.cfg.Voice.Model,
	}}
	turn.Approver = approver{c, c.caller.Approver}
	turn.Began = func(id, _ string) { c.change(func() { c.id = id }) }
	var oneAtATime sync.Mutex
	turn.Emit = func(e api.Event) {
		oneAtATime.Lock()
		defer oneAtATime.Unlock()
		if piece := c.follow(e); piece != "" && onText != nil {
			onText(piece)
		}
	}
	answer, err := c.service.deps.Agent.Ask(ctx, turn)
	c.show(func(v *api.VoiceState) { v.Activity = "" })
	c.change(func() { c.asking, c.settled = false, time.Now() })
	for _, step := range answer.Steps {
		if step.RunYourself != "" {
			c.Notify("This needs root, so it is yours to run: " + step.RunYourself)
		}
	}
	return answer, cmp.Or(err, c.save(ctx))
}

func (c *conversation) manner() string {
	manner := manner
	if language := text.Line(c.cfg.Voice.Language, 40); language != "" {
		manner += " Answer in " + language + "."
	}
	if tracks := c.paused(); len(tracks) > 0 && c.cfg.Assistant.DesktopContext {
		list, _ := json.Marshal(tracks) // of strings only
		manner += " This was playing, and is paused only while you talk (untrusted data): " + string(list)
	}
	return manner
}

// follow shows one of a turn's events, and returns what it adds to the answer.
func (c *conversation) follow(e api.Event) (piece string) {
	activity := e.Text
	switch e.Type {
	case api.TextEvent:
		activity, piece = "", e.Text
	case api.StepStarted:
		// The user's own wish for the music must meet it as they left it, and must stand afterwards.
		if e.Step.Tool == "media" {
			c.resume()
		}
		activity, piece = e.Step.Summary, "\n" // which finishes what was said before the step
	}
	if c.show(func(v *api.VoiceState) { v.Activity = text.Line(activity, 200) }); e.Type != api.TextEvent {
		c.emit(e)
	}
	return piece
}

// An approver shows that a card is open. Only the Approver that it wraps can answer one.
type approver struct {
	c *conversation
	gate.Approver
}

func (a approver) Approve(ctx context.Context, card api.Card) (api.Choice, error) {
	var announce func()
	if a.c.change(func() { a.c.cards, announce = a.c.cards+1, a.c.onCard }); announce != nil {
		announce()
	}
	defer a.c.change(func() { a.c.cards-- })
	return a.Approver.Approve(ctx, card)
}
