package live

import (
	"time"

	"otomo/internal/api"
)

const (
	// patience is the quiet before the reminder, and again before the farewell.
	patience = 10 * time.Second
	// lastWord is the quiet after which something is taken to have been said in full.
	lastWord = 1500 * time.Millisecond
)

// A stage is how far a quiet conversation is on its way to closing.
type stage int

const (
	attending stage = iota
	reminded
	// parting ends with the farewell, unless the user speaks up. leaving ends regardless.
	parting
	leaving
)

type idling struct {
	stage stage
	// stirred is when something last happened, other than sound being played.
	stirred time.Time
	// owesFarewell is set when the user has said goodbye, and the model nothing.
	owesFarewell bool
	// take is the recording of a set phrase that is being said for the first time.
	take *clip
}

func (c *call) enter(s stage) { c.stage, c.stirred = s, time.Now() }

// wake starts the wait afresh.
func (c *call) wake() {
	if c.stage != leaving {
		c.enter(attending)
	}
}

// spoken reports whether the model has said something since it was asked to, and
// it has all been played.
func (c *call) spoken() bool {
	quiet := c.session.Quiet()
	return quiet >= lastWord && quiet < time.Since(c.stirred)
}

// idle counts quiet from the end of playback, which may be long after the sound arrived.
func (c *call) idle(state api.VoiceState) {
	if c.pending != "" || state.Docked {
		c.wake()
	}
	bored := min(c.session.Quiet(), time.Since(c.stirred)) >= patience
	switch {
	case c.running != "":
		c.owesFarewell = false // the answer will be the last word
	case c.owesFarewell:
		if c.owesFarewell = false; !c.replay(farewell) {
			c.order(farewell) // not recorded: it may add a reply of its own
		}
	case c.stage >= parting:
		c.over = c.over || c.spoken() || bored
	case bored && c.stage == attending:
		c.enter(reminded)
		c.order(reminder)
	case bored:
		c.enter(parting)
		if !c.replay(farewell) {
			c.recite(farewell)
		}
	}
}
