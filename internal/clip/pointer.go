package clip

import (
	"context"
	"errors"
	"sync"
	"time"

	"otomo/internal/api"
	"otomo/internal/desktop/screen"
	"otomo/internal/store"
	"otomo/internal/tools/capture"
)

// patience ends a clip that the user has walked away from.
const patience = 5 * time.Minute

// The namespaces of the layers that must be gone before a picture is taken.
const overlayLayer, panelLayer = "selection", "omarchy-keyboard-panel"

// ErrCancelled says that the user pointed at nothing.
var ErrCancelled = errors.New("the clip was cancelled")

// Deps is what a [Pointer] works with.
type Deps struct {
	Viewfinder *capture.Viewfinder
	Screen     *screen.Screen
	Relays     *Relays
	// Languages returns Tesseract's languages.
	Languages func() string
	// Changed is called when [Pointer.State] is another.
	Changed func()
}

// A Pointer lets the user point at one thing at a time.
type Pointer struct {
	deps Deps

	mu      sync.Mutex
	current *attempt
}

// An attempt is one clip, from its start to its picture.
type attempt struct {
	api.Pointing
	gesture chan api.Gesture
	cancel  context.CancelFunc
}

// NewPointer returns a Pointer.
func NewPointer(deps Deps) *Pointer { return &Pointer{deps: deps} }

// State returns what the overlay should show.
func (p *Pointer) State() api.Pointing {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current == nil {
		return api.Pointing{}
	}
	return p.current.Pointing
}

// Point passes on what the user did in the overlay. Only the first gesture counts.
func (p *Pointer) Point(g api.Gesture) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current == nil || p.current.ID != g.ID || p.current.Overlay == nil {
		return errors.New("that clip is over")
	}
	p.current.Overlay = nil
	p.current.gesture <- g
	return nil
}

func (p *Pointer) change(do func()) {
	defer p.deps.Changed()
	p.mu.Lock()
	defer p.mu.Unlock()
	do()
}

// Take waits for the user to point at something, in the page in front if its site
// is enabled, and else in the overlay. It cancels any clip that was under way. The
// item's text is read in the background, until life ends.
func (p *Pointer) Take(ctx, life context.Context) (*Item, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	a := &attempt{Pointing: api.Pointing{ID: store.NewID()}, gesture: make(chan api.Gesture, 1), cancel: cancel}
	p.change(func() {
		if p.current != nil {
			p.current.cancel()
		}
		p.current = a
	})
	defer p.change(func() {
		if p.current == a {
			p.current = nil
		}
	})
	item, err := p.fromPage(ctx, a.ID)
	if errors.Is(err, errNoPage) {
		item, err = p.fromDesktop(ctx, life, a)
	}
	if err != nil && ctx.Err() != nil {
		return nil, ErrCancelled
	}
	return item, err
}

func (p *Pointer) view(ctx context.Context) (capture.View, error) {
	return p.deps.Viewfinder.View(ctx, overlayLayer, panelLayer)
}

func (p *Pointer) fromDesktop(ctx, life context.Context, a *attempt) (*Item, error) {
	view, err := p.view(ctx)
	if err != nil {
		return nil, err
	}
	aim := p.deps.Viewfinder.Aim(ctx)
	p.change(func() { a.Overlay = targets(view) })
	var g api.Gesture
	select {
	case g = <-a.gesture:
	case <-ctx.Done():
		return nil, ErrCancelled
	}
	if g.Kind == api.Cancelled {
		return nil, ErrCancelled
	}
	// Windows may have moved while the user aimed. The panel's may be back, with nothing drawn in it.
	if view, err = p.deps.Viewfinder.View(ctx, overlayLayer); err != nil {
		return nil, err
	}
	s, err := resolve(view, g)
	if err != nil {
		return nil, err
	}
	picture, censored, err := aim.Shoot(ctx, s.area)
	if err != nil {
		return nil, err
	}
	if censored {
		s.name += ", passwords blacked out"
	}
	item := newItem(s.name, "Read by OCR from "+s.source, picture)
	reading, stop := context.WithCancel(life)
	item.stop = stop
	go func() {
		defer stop()
		item.finish(s.read(reading, p.deps.Screen, picture, p.deps.Languages()))
	}()
	return item, nil
}
