package voice

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/gate"
	"otomo/internal/model"
	"otomo/internal/sys/alarm"
	"otomo/internal/sys/await"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/xdg"
	"otomo/internal/voice/audio"
)

// errOff is the answer to whatever would listen or speak while Voice is off.
var errOff = errors.New("voice is off; switch it on in Settings, or with `otomo voice enable`")

// An Agent is the assistant, and its history.
type Agent interface {
	// Ask runs one turn. An error means that it never began.
	Ask(context.Context, Turn) (api.Answer, error)
	// Record saves a line outside any turn, and returns its conversation, which is new if none is given.
	Record(ctx context.Context, conversation, speaker, line string) (string, error)
	// Forget erases a conversation, and all that came of it.
	Forget(ctx context.Context, conversation string) error
}

// A Turn is a spoken question, and who asks it.
type Turn struct {
	Caller
	Question api.Question
	// Manner tells the model how to answer.
	Manner string
	// Began is called once the question is saved.
	Began func(conversation, turn string)
}

// A Caller is whoever starts a conversation.
type Caller struct {
	Keys     map[string]string
	Dir      string
	Approver gate.Approver
	// Emit, if not nil, gets the captions and steps.
	Emit func(api.Event)
}

// Deps is what a [Service] works with.
type Deps struct {
	Config    *config.File
	Dirs      xdg.Dirs
	Runner    *proc.Runner
	Providers *model.Providers
	Agent     Agent
	// Panel is the Caller of the conversations that the wake phrase starts.
	Panel  Caller
	Bus    func() (*dbus.Conn, error)
	Locked func(context.Context) bool
	// Names lists what the user may ask for by name, the likeliest first.
	Names func() []string
	// Begin registers work that the user can cancel along with everything else.
	Begin func(context.Context) (context.Context, context.CancelFunc)
	// Changed tells the panels to read the state again, and Levels pushes
	// the text of an [api.VoiceLevels] to them. Neither may wait.
	Changed func()
	Levels  func(string)
}

// A Service is Voice. Until something asks it to listen or speak, it runs nothing.
type Service struct {
	// Live is the engine for voice.engine = "live". Set it before the daemon serves.
	Live Engine

	deps   Deps
	board  *board
	sound  *audio.PipeWire
	asleep func() time.Duration
	// saved is raised when the settings or the models may have changed,
	// and stirred when the wake listener should look again at what to do.
	saved, stirred await.Signal

	mu sync.Mutex
	// job has the microphone and the speaker, or waits for the one before it to let go.
	job     *job
	stopped bool
	// last is the latest conversation that was saved, and lastEnded when it ended.
	last      string
	lastEnded time.Time
	// keys are those that a panel last sent, for the wake phrase's conversations.
	keys           map[string]string
	cancelDownload context.CancelFunc
}

// New returns a Service. It does no I/O.
func New(deps Deps) *Service {
	return &Service{
		deps: deps, board: newBoard(deps.Changed), sound: audio.New(deps.Runner), asleep: alarm.Suspended,
		saved: await.NewSignal(), stirred: await.NewSignal(),
	}
}

// Run follows the settings and listens for the wake phrase until ctx ends. It then
// ends whatever is under way, so that media resumes and no paid connection stays open.
func (s *Service) Run(ctx context.Context) {
	var listening sync.WaitGroup
	listening.Go(func() { s.watchForPhrase(ctx) })
	for ctx.Err() == nil {
		select {
		case <-s.saved:
			s.findMissing(ctx)
			s.stirred.Raise()
		case <-ctx.Done():
		}
	}
	s.mu.Lock()
	j := s.job
	s.stopped = true
	s.mu.Unlock()
	if j != nil {
		j.cancel(errDone)
		<-j.done
	}
	listening.Wait()
	os.RemoveAll(s.scratch())
}

// Saved applies the settings as they are now.
func (s *Service) Saved() {
	if s.Show(); !s.deps.Config.Current().Voice.Enabled {
		s.end(talking, dictating, reading, trying)
	}
	s.saved.Raise()
}

// Show puts the settings into the state, for a reader who may be quicker than the news of a save.
func (s *Service) Show() {
	_, unanswered := os.Stat(s.offerFile())
	s.board.update(func(v *api.VoiceState) {
		settings := s.deps.Config.Current().Voice
		v.Enabled, v.Engine, v.Offer = settings.Enabled, settings.Engine, !settings.Enabled && unanswered != nil
	})
}

// offerFile exists once the user has answered the first run's offer.
func (s *Service) offerFile() string { return filepath.Join(s.deps.Dirs.State, "voice-offered") }

// scratch is where sound lies for the moment that an engine needs it as a file. It is in memory.
func (s *Service) scratch() string { return filepath.Join(s.deps.Dirs.Runtime, "voice") }

// Enable switches Voice on or off.
func (s *Service) Enable(on bool) error {
	defer s.Saved()
	return errors.Join(config.Set(s.deps.Dirs.ConfigFile(), "voice.enabled", fmt.Sprint(on)), os.WriteFile(s.offerFile(), nil, 0o600))
}

// settings returns the config if Voice is on, with the scratch folder in place.
func (s *Service) settings() (*config.Config, error) {
	cfg := s.deps.Config.Current()
	if !cfg.Voice.Enabled {
		return nil, errOff
	}
	return cfg, os.MkdirAll(s.scratch(), 0o700)
}

// Busy reports whether it is listening or speaking, or should be.
func (s *Service) Busy() bool {
	settings := s.deps.Config.Current().Voice
	return settings.Enabled && settings.Wake.Enabled || s.current() != nil
}

// State returns the state once its revision is past after, which for zero is at once.
func (s *Service) State(ctx context.Context, after int) (api.VoiceState, error) {
	return s.board.read(ctx, after)
}

// SetView chooses how much of the voice surface shows.
func (s *Service) SetView(view api.VoiceView) error {
	if view != api.NormalView && view != api.MiniView {
		return fmt.Errorf("the view must be %q or %q, not %q", api.NormalView, api.MiniView, view)
	}
	s.board.update(func(v *api.VoiceState) { v.View = view })
	return nil
}

// SetDocked says whether the surface is tiled beside an app.
func (s *Service) SetDocked(docked bool) {
	s.board.update(func(v *api.VoiceState) { v.Docked = docked })
}

// SetCamera shows or hides the camera's indicator.
func (s *Service) SetCamera(on bool) { s.board.update(func(v *api.VoiceState) { v.Camera = on }) }
