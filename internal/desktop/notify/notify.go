// Package notify sends and withdraws Otomo's own desktop notifications.
package notify

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"

	"otomo"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
)

// AppName is the sender that the notifications carry.
const AppName = "Otomo"

const (
	service = "org.freedesktop.Notifications"
	path    = "/org/freedesktop/Notifications"

	maxSummary = 200
	maxBody    = 2000
	// patience is how long a stalled notification server may hold up its caller.
	patience = 3 * time.Second
)

// A Notification is plain text: no markup in it is interpreted.
type Notification struct {
	Summary, Body string
	// Urgent keeps it on screen until it is closed or withdrawn.
	Urgent bool
	// Transient keeps it out of the notification history.
	Transient bool
	// Opens is the page of the panel that a click opens: "ask", "digest",
	// "activity" or "settings". With none, a click does nothing of ours.
	Opens string
}

// An ID names a notification that was sent. Zero names none. Every server counts
// from 1, so the upper half says which server the number in the lower half is from.
type ID uint64

// A Notifier talks to the session's notification server.
type Notifier struct {
	bus    func() (*dbus.Conn, error)
	runner *proc.Runner

	mu       sync.Mutex
	watching *dbus.Conn
	server   server
}

// A server is one run of a notification server.
type server struct {
	conn *dbus.Conn
	// name is its unique name on conn's bus.
	name string
	// base is the upper half of its notifications' IDs.
	base   ID
	clicks map[uint32][]string
}

// New returns a Notifier. It connects when it is first used.
func New(bus func() (*dbus.Conn, error), runner *proc.Runner) *Notifier {
	return &Notifier{bus: bus, runner: runner}
}

// Send shows a notification. One that a busy server takes only after Send has given up still opens the panel.
func (n *Notifier) Send(ctx context.Context, note Notification) (ID, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	var id ID
	shown := make(chan error, 1)
	go func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		defer cancel()
		var err error
		id, err = n.show(ctx, note)
		shown <- err
	}()
	select {
	case err := <-shown:
		return id, err
	case <-time.After(patience):
		return 0, fmt.Errorf("the notification server did not answer within %v", patience)
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

func (n *Notifier) show(ctx context.Context, note Notification) (ID, error) {
	conn, err := n.bus()
	if err != nil {
		return 0, err
	}
	const normal, critical byte = 1, 2
	hints := map[string]dbus.Variant{"urgency": dbus.MakeVariant(normal), "transient": dbus.MakeVariant(note.Transient)}
	if note.Urgent {
		hints["urgency"] = dbus.MakeVariant(critical)
	}
	var actions, click []string
	if note.Opens != "" {
		// Newer shells run the hint, even after a restart. Others tell us of the click.
		actions, click = []string{"default", "Open"}, []string{"omarchy-shell", "-q", otomo.PluginID, "open", note.Opens}
		hints["omarchy-exec-argv"] = dbus.MakeVariant(`["` + strings.Join(click, `","`) + `"]`)
		if err := n.watch(ctx, conn); err != nil {
			return 0, fmt.Errorf("listening for a click on a notification: %w", err)
		}
	}
	body := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text.Cut(text.Clean(note.Body), maxBody))
	var number uint32
	var name string
	err = conn.Object(service, path).CallWithContext(ctx, service+".Notify", 0,
		AppName, uint32(0), "", text.Line(note.Summary, maxSummary), body, actions, hints, int32(-1)).Store(&number)
	if err == nil {
		err = conn.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.GetNameOwner", 0, service).Store(&name)
	}
	if err != nil {
		return 0, fmt.Errorf("no notification server answers: %w", err)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.server.conn != conn || n.server.name != name {
		n.server = server{conn: conn, name: name, base: n.server.base + 1<<32, clicks: map[uint32][]string{}}
	}
	if click != nil {
		n.server.clicks[number] = click
	}
	return n.server.base + ID(number), nil
}

// Withdraw takes a notification off the screen, if it is still there. It tells only
// the server that showed it: to the next one, the number means another app's.
func (n *Notifier) Withdraw(ctx context.Context, id ID) {
	n.mu.Lock()
	s := n.server
	n.mu.Unlock()
	if id == 0 || id>>32 != s.base>>32 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	s.conn.Object(s.name, path).CallWithContext(ctx, service+".CloseNotification", 0, uint32(id))
}

// watch follows clicks for as long as the connection lasts.
func (n *Notifier) watch(ctx context.Context, conn *dbus.Conn) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.watching == conn {
		return nil
	}
	if err := conn.AddMatchSignalContext(ctx, dbus.WithMatchSender(service), dbus.WithMatchInterface(service)); err != nil {
		return err
	}
	n.watching = conn
	signals := make(chan *dbus.Signal, 16)
	conn.Signal(signals)
	go func() {
		for signal := range signals {
			n.follow(signal)
		}
	}()
	return nil
}

func (n *Notifier) follow(signal *dbus.Signal) {
	clicked := signal.Name == service+".ActionInvoked"
	if !clicked && signal.Name != service+".NotificationClosed" || len(signal.Body) == 0 {
		return
	}
	number, _ := signal.Body[0].(uint32)
	n.mu.Lock()
	click := n.server.clicks[number]
	clicked = clicked && signal.Sender == n.server.name
	delete(n.server.clicks, number)
	n.mu.Unlock()
	if clicked && click != nil {
		if _, err := n.runner.Detach(proc.Cmd{Argv: click}); err != nil {
			slog.Warn("cannot open the panel", "error", err)
		}
	}
}
