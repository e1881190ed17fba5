// Package voice lets the user talk to the assistant. A [Service] owns the
// microphone and the speaker, and lends them to one thing at a time: a
// conversation, dictation, reading aloud or a test. An [Engine] holds the
// conversation, through a [Session].
package voice

import (
	"context"
	"time"

	"otomo/internal/api"
	"otomo/internal/config"
)

// An Engine holds spoken conversations.
type Engine interface {
	// Converse returns when the conversation is over, and soon after ctx ends.
	// Its error is shown to the user. Sound that is still queued is dropped.
	Converse(ctx context.Context, s Session) error
	// Test speaks one sentence. Its Session has no microphone, and saves nothing.
	Test(ctx context.Context, s Session) error
}

// A Session is what one conversation works with. It is safe for concurrent use.
// Around it, the Service plays the cues, pauses media, watches the microphone,
// applies the effect, and shows levels, lips and approvals.
type Session interface {
	Speaker

	// Config is the settings as the conversation began.
	Config() *config.Config
	// Keys are the provider keys of the client that began it, by variable.
	Keys() map[string]string

	// Microphone delivers one [pcm.Frame] every 20 ms, with Otomo's own voice taken
	// out or, failing that, silenced. Up to 15 seconds wait for a reader. It is never closed.
	Microphone() <-chan []int16

	// Ask runs one turn of the agent in this conversation, and saves both sides.
	// If not nil, text gets the answer as it streams. Only one runs at a time.
	Ask(ctx context.Context, question string, text func(piece string)) (api.Answer, error)
	// Record saves a finished line that did not go through Ask.
	Record(ctx context.Context, speaker, line string) error
	// Obey acts on a whole utterance such as "forget that" or "goodbye", and reports
	// whether it was one. The conversation then ends, so neither Ask nor Record it.
	Obey(utterance string) bool

	// Caption adds a piece to a speaker's line, or with newLine starts another.
	Caption(speaker, piece string, newLine bool)
	// SetPhase says what the engine is doing; it starts as [api.VoiceConnecting].
	// Speaking, thinking during Ask, and approvals show by themselves.
	SetPhase(api.VoicePhase)
	// Notify shows a trouble that the conversation outlives.
	Notify(notice string)
	// SetPaid shows how long a paid connection has been open, and its limit.
	SetPaid(used, limit time.Duration)
}

// A Speaker plays sound at [pcm.Rate].
type Speaker interface {
	// Play queues samples, and never waits. When the queue runs dry, silence is played.
	Play(samples []int16)
	// Queued is how much has yet to be played.
	Queued() time.Duration
	// Quiet is how long ago the last audible sample was played: zero while
	// one is playing or queued. Digital silence does not count as sound.
	Quiet() time.Duration
	// Drain waits until everything queued has been heard.
	Drain(ctx context.Context) error
	// Hush drops what is queued.
	Hush()
}
