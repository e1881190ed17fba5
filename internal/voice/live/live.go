// Package live holds a conversation through GPT-Live, which listens and speaks
// in the cloud and hands every task back to Otomo's own agent.
//
// The service has no turns: sound flows both ways all the time, and transcripts
// arrive in fragments. So the end of a line is told by time, and the end of
// speech by the speaker's falling silent.
package live

import (
	"cmp"
	"context"
	_ "embed" // the instructions
	"errors"
	"fmt"
	"strings"
	"time"

	sdk "github.com/openai/openai-go/v3/live"
	"github.com/openai/openai-go/v3/packages/param"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/voice"
	"otomo/internal/voice/pcm"
)

//go:embed instructions.md
var instructions string

// testLimit bounds what a voice test can cost.
const testLimit = 20 * time.Second

// An Engine is the [voice.Engine] for GPT-Live. It connects only within its methods.
type Engine struct {
	// Dial opens the socket of the provider that the settings name.
	Dial func(ctx context.Context, settings config.VoiceLive, keys map[string]string) (*sdk.LiveConnection, error)
	// State is what the voice surface shows now.
	State func() api.VoiceState
	// Desktop describes the desktop, or returns "". WatchDesktop calls changed
	// whenever that may have changed, until ctx ends.
	Desktop      func(context.Context) string
	WatchDesktop func(ctx context.Context, changed func())
	// Locale is the user's, such as "ja_JP.UTF-8".
	Locale func() string
	// Clips is the folder in which the greeting and the farewell are kept.
	Clips string
}

// Converse implements [voice.Engine].
func (e *Engine) Converse(ctx context.Context, s voice.Session) error {
	settings := s.Config().Voice
	c := &call{Engine: e, session: s, limit: time.Duration(settings.Live.MaxMinutes) * time.Minute, transcript: transcript{retelling: true}}
	// The greeting plays while the socket opens, and the microphone waits in its queue.
	greeted := c.replay(greeting)
	defer c.saveRest(context.WithoutCancel(ctx))
	err := c.hold(ctx, s.Microphone(), func(ctx context.Context) error {
		if !greeted {
			c.recite(greeting)
		}
		return c.converse(ctx)
	})
	if err = c.outlive(err); ctx.Err() != nil {
		return nil
	}
	return err
}

// Test implements [voice.Engine].
func (e *Engine) Test(ctx context.Context, s voice.Session) error {
	c := &call{Engine: e, session: s, limit: testLimit}
	err := c.hold(ctx, nil, func(ctx context.Context) error {
		c.order(sample)
		for !c.spoken() {
			select {
			case event := <-c.link.events:
				if event.Type == rejected {
					return fmt.Errorf("GPT-Live refused: %s", event.problem())
				}
				if err := c.receive(event); err != nil {
					return err
				}
			case <-time.After(time.Until(c.link.started.Add(testLimit))):
				return errors.New("GPT-Live connected, but did not speak")
			case <-ctx.Done():
				return nil
			}
		}
		return nil
	})
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// hold keeps a paid session open for as long as work runs, and closes it however that ends.
func (c *call) hold(ctx context.Context, microphone <-chan []int16, work func(context.Context) error) (err error) {
	settings := c.session.Config().Voice
	dial := func(ctx context.Context) (*sdk.LiveConnection, error) {
		return c.Dial(ctx, settings.Live, c.session.Keys())
	}
	if c.link, err = open(ctx, dial, sessionConfig(settings), microphone); err != nil {
		return err
	}
	defer func() { c.session.SetPaid(c.link.close(), c.limit) }()
	c.session.SetPaid(0, c.limit)
	return work(ctx)
}

func sessionConfig(settings config.Voice) (s sdk.SessionConfigParam) {
	language := "the language that the user speaks"
	s.Model = settings.Live.Model
	s.Instructions = param.NewOpt(instructions + "Speak " + cmp.Or(strings.TrimSpace(settings.Language), language) + ".")
	s.Audio.Format = sdk.AudioFormatParamOfAudioPCM(pcm.Rate)
	s.Audio.Output.Voice.OfString = param.NewOpt(strings.ToLower(strings.TrimSpace(settings.Live.Voice)))
	s.Delegation.OfClient = &sdk.ClientDelegationParam{}
	return s
}
