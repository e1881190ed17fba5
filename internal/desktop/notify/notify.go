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
	// Replaces is an earlier notification to take the place of.
	Replaces ID
}

// An ID names a notification that was sent. Zero names none.
type ID uint32

// A Notifier talks to the session's notification server.
type Notifier struct {
	bus    func() (*dbus.Conn, error)
	runner *proc.Runner

	mu       sync.Mutex
	watching *dbus.Conn
	clicks   map[ID][]string
}

// New returns a Notifier. It connects when it is first used.
func New(bus func() (*dbus.Conn, error), runner *proc.Runner) *Notifier {
	return &Notifier{bus: bus, runner: runner, clicks: map[ID][]string{}}
}

// Send shows a notification.
func (n *Notifier) Send(ctx context.Context, note Notification) (ID, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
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
		actions, click = []string{"default", "Open"}, []string{"omarchy-shell", "-q", "otomo.assistant", "open", note.Opens}
		hints["omarchy-exec-argv"] = dbus.MakeVariant(`["` + strings.Join(click, `","`) + `"]`)
		if err := n.watch(ctx, conn); err != nil {
			return 0, fmt.Errorf("listening for a click on a notification: %w", err)
		}
	}
	body := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text.Cut(text.Clean(note.Body), maxBody))
	var id uint32
	err = conn.Object(service, path).CallWithContext(ctx, service+".Notify", 0,
		AppName, uint32(note.Replaces), "", text.Line(note.Summary, maxSummary), body, actions, hints, int32(-1)).Store(&id)
	if err != nil {
		return 0, fmt.Errorf("sending a notification: %w", err)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if delete(n.clicks, ID(id)); click != nil {
		n.clicks[ID(id)] = click
	}
	return ID(id), nil
}

// Withdraw takes a notification off the screen, if it is still there.
func (n *Notifier) Withdraw(ctx context.Context, id ID) {
	if id == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if conn, err := n.bus(); err == nil {
		conn.Object(service, path).CallWithContext(ctx, service+".CloseNotification", 0, uint32(id))
	}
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
	id, _ := signal.Body[0].(uint32)
	n.mu.Lock()
	click := n.clicks[ID(id)]
	delete(n.clicks, ID(id))
	n.mu.Unlock()
	if clicked && click != nil {
		if _, err := n.runner.Detach(proc.Cmd{Argv: click}); err != nil {
			slog.Warn("cannot open the panel", "error", err)
		}
	}
}
