package intake

import (
	"context"
	"fmt"
	"strconv"
	"sync"
	"time"

	"otomo/internal/sys/await"
)

const (
	firstRetry = 100 * time.Millisecond
	lastRetry  = 5 * time.Minute
	// queueSize notifications may wait for Handle. Beyond that the bus holds them.
	queueSize = 2048
	maxBatch  = 500
	// remembered is how many notifications can still be replaced, at the least.
	remembered = 1024
	// serverLag is how much later than the bus a server may stamp a notification.
	serverLag = time.Second
)

// A Monitor hears every notification on the session bus, whichever server shows them.
type Monitor struct {
	// Environ returns the session's environment. It is asked at each attempt to connect.
	Environ func() []string
	// Home is the user's home. On each connection, what was missed is read
	// from Omarchy's history there.
	Home string
	// Since is when an earlier monitor last heard anything, or was stopped.
	// If it is zero, nothing from before Run is read.
	Since time.Time
	// Handle gets the items in order, noise included but not our own, in batches
	// that grow while it is busy. None is lost, however long it takes.
	Handle func([]Item)
	// Health, if set, gets nil on each connection and the cause of each failure.
	Health func(error)
}

// Run listens until ctx ends, and reconnects whenever the bus goes away. It
// returns once Handle has had all that was heard.
func (m Monitor) Run(ctx context.Context) {
	queue := make(chan *Notification, queueSize)
	var handling sync.WaitGroup
	handling.Go(func() { deliver(queue, m.Handle) })
	defer handling.Wait()
	defer close(queue)

	if m.Health == nil {
		m.Health = func(error) {}
	}
	if m.Since.IsZero() {
		m.Since = time.Now()
	} else {
		m.Since = m.Since.Add(serverLag)
	}
	for wait := firstRetry; ; wait = min(2*wait, lastRetry) {
		start := time.Now()
		err := m.listen(ctx, queue)
		if ctx.Err() != nil {
			return
		}
		m.Health(err)
		if time.Since(start) > 2*handshakeTime {
			wait = firstRetry
		}
		if await.Sleep(ctx, wait) != nil {
			return
		}
	}
}

func deliver(queue <-chan *Notification, handle func([]Item)) {
	for n := range queue {
		var batch []Item
		for waiting := min(len(queue), maxBatch-1); ; waiting-- {
			if it := Classify(*n); it.Source != ownSource {
				batch = append(batch, it)
			}
			if waiting == 0 {
				break
			}
			n = <-queue
		}
		if len(batch) > 0 {
			handle(batch)
		}
	}
}

// ownSource is the source of the notifications that Otomo sends.
const ownSource = "otomo"

// listen serves one connection, and returns why it ended.
func (m *Monitor) listen(ctx context.Context, queue chan<- *Notification) error {
	conn, err := dial(ctx, m.Environ())
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	w, err := becomeMonitor(conn)
	if err != nil {
		return fmt.Errorf("cannot monitor the session bus: %w", err)
	}
	connected := time.Now()
	for _, n := range History(m.Home, m.Since, connected) {
		queue <- &n
	}
	m.Health(nil)
	c := chains{prefix: strconv.FormatInt(connected.UnixMicro(), 36) + "."}
	for {
		h, err := w.next()
		if err != nil {
			m.Since = time.Now()
			return fmt.Errorf("lost the session bus: %w", err)
		}
		if n := c.read(h, w); n != nil && w.err == nil {
			queue <- n
		}
	}
}

// A chain is a notification and its replacements.
type chain struct{ first, app string }

// chains follows replacements. A caller names what it replaces by the server's
// id, which only the reply to the first call tells.
type chains struct {
	prefix  string
	count   int
	waiting recent[string] // by caller and serial
	shown   recent[uint32] // by the server's id
}

// read takes in one message, and returns the notification if it is one.
func (c *chains) read(h header, w *wire) *Notification {
	switch {
	case h.kind == methodCall && h.signature == "susssasa{sv}i":
		n, replaces := w.notify()
		c.count++
		n.ID, n.Time = c.prefix+strconv.Itoa(c.count), time.Now()
		own := chain{n.ID, n.App}
		if old, ok := c.shown.take(replaces); ok && old.app == n.App {
			own, n.Replaces = old, old.first
			c.shown.put(replaces, old) // the next update may not wait for the reply
		}
		c.waiting.put(fmt.Sprint(h.sender, " ", h.serial), own)
		return &n
	case h.kind == methodReturn && h.signature == "u":
		if own, ok := c.waiting.take(h.destination + " " + h.replySerial); ok {
			if id := w.uint32(); id != 0 {
				c.shown.put(id, own)
			}
		}
	case h.kind == signal && h.member == "NotificationClosed" && h.signature == "uu":
		c.shown.take(w.uint32())
	case h.kind == signal && h.member == "NameOwnerChanged":
		c.shown = recent[uint32]{} // a new server starts its ids afresh
	}
	return nil
}

// recent is a map that forgets its older half when it is full.
type recent[K comparable] struct{ young, old map[K]chain }

func (r *recent[K]) put(key K, c chain) {
	if r.young == nil || len(r.young) >= remembered {
		r.young, r.old = map[K]chain{}, r.young
	}
	r.young[key] = c
}

func (r *recent[K]) take(key K) (chain, bool) {
	c, ok := r.young[key]
	if !ok {
		c, ok = r.old[key]
	}
	delete(r.young, key)
	delete(r.old, key)
	return c, ok
}
