package live

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"sync"
	"time"

	"otomo/internal/api"
	"otomo/internal/sys/await"
	"otomo/internal/sys/text"
	"otomo/internal/voice"
	"otomo/internal/voice/pcm"
)

const (
	// tick is how often a call looks at its clocks.
	tick = 50 * time.Millisecond
	// reserve is the sound kept in hand, because pieces of 100 ms come up to 200 ms apart.
	reserve = 250 * time.Millisecond
	// runDry is less than the speaker's own buffers hold, so the reserve has run out.
	runDry = 100 * time.Millisecond
	// warnBefore is how long before the time limit the user is told of it.
	warnBefore = 30 * time.Second
)

var errLost = errors.New("the connection to GPT-Live was lost; start again to carry on")

// A call is one conversation. It all belongs to the goroutine that runs it.
type call struct {
	*Engine
	session voice.Session
	link    *link
	limit   time.Duration
	warned  bool
	// over is set when the conversation has come to its natural end.
	over bool

	transcript
	tasks
	idling
	// desktopChanged is raised when the model may need a new look at the desktop.
	desktopChanged await.Signal
}

func (c *call) converse(ctx context.Context) error {
	var watching sync.WaitGroup
	defer watching.Wait()
	looking, stop := context.WithCancel(ctx)
	defer stop()
	if c.session.Config().Assistant.DesktopContext {
		c.desktopChanged = await.NewSignal()
		watching.Go(func() { c.WatchDesktop(looking, c.desktopChanged.Raise) })
		watching.Go(func() { c.describeDesktop(looking) })
	}
	c.session.SetPhase(api.VoiceListening)
	c.stirred = time.Now()
	for clock := time.Tick(tick); !c.over; {
		var err error
		select {
		case e := <-c.link.events:
			err = c.receive(e)
		case r := <-c.results:
			c.finish(r)
		case <-clock:
			err = c.keepTime(ctx)
		case <-ctx.Done():
			return nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// receive acts on one event. The zero event is the end of the connection.
func (c *call) receive(e event) error {
	c.link.meter(e)
	switch e.Type {
	case "":
		return errLost
	case closed:
		return whyClosed(e.Reason)
	case sound:
		if data, err := base64.StdEncoding.DecodeString(e.Delta); err == nil {
			c.play(pcm.Decode(data))
		}
	case userWords:
		c.hear(e)
	case ownWords:
		c.speak(e)
	case delegated:
		c.accept(e)
	case rejected:
		c.session.Notify("GPT-Live: " + e.problem())
		c.showUnspoken(e.Error.Command)
	}
	return nil
}

func whyClosed(reason string) error {
	switch reason {
	case "connection_lost":
		return errLost
	case "expired":
		return errors.New("GPT-Live ended the conversation at its own time limit; start again to carry on")
	case "content":
		return errors.New("GPT-Live's content filter ended the conversation")
	}
	return fmt.Errorf("GPT-Live ended the conversation (%s); start again to carry on", text.Line(reason, 40))
}

// play passes sound on with a reserve ahead of it. The reserve is rebuilt when it
// has run out, and a backlog is caught up by leaving out silence, never speech.
func (c *call) play(samples []int16) {
	c.take.add(samples)
	switch queued := c.session.Queued(); {
	case queued < runDry:
		c.session.Play(make([]int16, pcm.Count(reserve)))
	case queued > reserve+pcm.Duration(len(samples)) && silent(samples):
		return
	}
	c.session.Play(samples)
}

// silent allows for a codec's rounding.
func silent(samples []int16) bool { return pcm.RMS(samples) < 8 }

func (c *call) keepTime(ctx context.Context) error {
	used := c.link.used()
	c.session.SetPaid(used, c.limit)
	switch {
	case used >= c.limit:
		return fmt.Errorf("the conversation was closed at its limit of %s; start again, or raise voice.live.max_minutes",
			text.Count(int(c.limit.Minutes()), "minute"))
	case used >= c.limit-warnBefore && !c.warned:
		c.warned = true
		c.session.Notify(fmt.Sprintf("This conversation reaches its time limit in %.0f seconds", warnBefore.Seconds()))
	}
	c.settleLine()
	if c.settleRequest(); ctx.Err() != nil {
		return nil // what the user said has ended the conversation
	}
	c.work(ctx)
	state := c.State()
	c.tellProgress(state)
	c.keepTake()
	c.idle(state)
	return nil
}
