package clip

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"otomo/internal/api"
	"otomo/internal/desktop/screen"
	"otomo/internal/sys/text"
	"otomo/internal/tools/capture"
)

// probeTime is how long a stalled browser may keep the overlay waiting.
const probeTime = 3 * time.Second

// errNoPage sends a clip to the overlay.
var errNoPage = errors.New("no page takes this clip")

// Relays are the browsers that are connected. The zero value has none.
type Relays struct {
	mu  sync.Mutex
	all []*relay
}

type relay struct {
	// life ends with the connection, and stands for it.
	life context.Context
	pid  int
	tell func(api.Event)
	// clip is the one that the relay has been asked about, and answers what it says of it.
	clip    string
	answers chan answer
}

// Join adds the relay of the browser with a process id, for the life of its connection.
func (rs *Relays) Join(life context.Context, pid int, tell func(api.Event)) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.all = slices.DeleteFunc(rs.all, func(r *relay) bool { return r.life.Err() != nil || r.life == life })
	rs.all = append(rs.all, &relay{life: life, pid: pid, tell: tell})
}

// Count returns how many relays are connected.
func (rs *Relays) Count() int { return len(rs.connected()) }

func (rs *Relays) connected() []*relay {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(rs.all), func(r *relay) bool { return r.life.Err() != nil })
}

// Answer takes a message from the relay that joined with life. It counts only if
// that very relay was asked about the clip that it names.
func (rs *Relays) Answer(life context.Context, message string) error {
	a, err := parseAnswer(message)
	if err != nil {
		return err
	}
	rs.mu.Lock()
	defer rs.mu.Unlock()
	for _, r := range rs.all {
		if r.life == life && r.clip == a.ID && len(r.answers) < cap(r.answers) {
			r.answers <- a
			return nil
		}
	}
	return errors.New("nobody waits for that answer")
}

// A talk is one clip's exchange with one relay.
type talk struct {
	relay   *relay
	clip    string
	answers chan answer
}

func (rs *Relays) open(r *relay, clip string) talk {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	r.clip, r.answers = clip, make(chan answer, 1)
	return talk{r, clip, r.answers}
}

func (rs *Relays) close(t talk) {
	rs.mu.Lock()
	if t.relay.clip == t.clip {
		t.relay.clip, t.relay.answers = "", nil
	}
	rs.mu.Unlock()
	t.relay.tell(api.Event{Type: api.DisarmEvent, Text: t.clip})
}

// ask returns the zero answer if none comes.
func (t talk) ask(ctx context.Context, what api.EventType) answer {
	t.relay.tell(api.Event{Type: what, Text: t.clip})
	select {
	case a := <-t.answers:
		return a
	case <-t.relay.life.Done():
	case <-ctx.Done():
	}
	return answer{}
}

// shows reports whether a window is the one whose tab has a title.
func shows(w capture.Pane, title string) bool {
	title = text.Line(title, maxField)
	return title != "" && strings.HasPrefix(text.Line(w.Title, 2*maxField), title)
}

// fromPage lets the user pick an element, if the focused window shows an enabled site.
// Only that window's browser hears of the clip; it has one relay for each profile.
func (p *Pointer) fromPage(ctx context.Context, clip string) (*Item, error) {
	relays := p.deps.Relays.connected()
	if len(relays) == 0 {
		return nil, errNoPage
	}
	view, err := p.view(ctx)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(view.Windows, func(w capture.Pane) bool { return w.Focused && !w.Secret })
	for _, r := range relays {
		if i < 0 || r.pid != view.Windows[i].PID {
			continue
		}
		if item, err := p.fromRelay(ctx, p.deps.Relays.open(r, clip), view.Windows[i]); !errors.Is(err, errNoPage) {
			return item, err
		}
	}
	return nil, errNoPage
}

func (p *Pointer) fromRelay(ctx context.Context, t talk, window capture.Pane) (*Item, error) {
	defer p.deps.Relays.close(t)
	probing, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	if a := t.ask(probing, api.ProbeEvent); a.Type != ready || !shows(window, a.Title) {
		return nil, errNoPage
	}
	aim := p.deps.Viewfinder.Aim(ctx)
	a := t.ask(ctx, api.ArmEvent)
	switch {
	case a.Type == unavailable:
		return nil, errNoPage
	case a.Type != picked:
		return nil, ErrCancelled
	case screen.SecretTitle(a.Title):
		return nil, errBlocked
	}
	return a.item(p.shootElement(ctx, aim, window.PID, a)), nil
}

// shootElement returns nil if the element's window is no longer the one in front.
func (p *Pointer) shootElement(ctx context.Context, aim *capture.Aim, pid int, a answer) *screen.Picture {
	view, _ := p.view(ctx) // without a picture, the other forms remain
	i := slices.IndexFunc(view.Windows, func(w capture.Pane) bool { return w.Focused && w.PID == pid && shows(w, a.Title) })
	if i < 0 {
		return nil
	}
	whole, _, err := aim.Shoot(ctx, view.Windows[i].Area)
	if err != nil {
		return nil
	}
	const margin = 6 // a browser's idea of its own place is a few pixels out
	return whole.Crop(a.Place.within(view.Windows[i].Area, whole.Scale()).Inset(-margin))
}
