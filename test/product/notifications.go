package product

import (
	"encoding/json"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/godbus/dbus/v5"

	"otomo/internal/api"
	"otomo/internal/sys/proc"
	"otomo/internal/testenv"
)

const (
	notifications     = "org.freedesktop.Notifications"
	notificationsPath = "/org/freedesktop/Notifications"
)

// A Notification is the arguments of Notify, as a line of JSON has them.
type Notification struct {
	App      string         `json:"app_name"`
	Replaces uint32         `json:"replaces_id"`
	Icon     string         `json:"app_icon"`
	Summary  string         `json:"summary"`
	Body     string         `json:"body"`
	Hints    map[string]any `json:"hints"`
}

// An App sends notifications over the test's bus, to a server that only numbers them.
type App struct {
	t    testing.TB
	conn *dbus.Conn
	last uint32
}

type notificationServer struct{ ids atomic.Uint32 }

func (s *notificationServer) Notify(_ string, replaces uint32, _, _, _ string, _ []string, _ map[string]dbus.Variant, _ int32) (uint32, *dbus.Error) {
	if replaces != 0 {
		return replaces, nil
	}
	return s.ids.Add(1), nil
}

// NewApp starts the server, and returns once the daemon hears what the App sends.
func (o *Otomo) NewApp() *App {
	connect := func() *dbus.Conn {
		conn, err := dbus.Connect(proc.NewRunner(func() []string { return o.Env }).Getenv("DBUS_SESSION_BUS_ADDRESS"))
		testenv.Must(o.t, err)
		o.t.Cleanup(func() { conn.Close() })
		return conn
	}
	server, app := connect(), &App{t: o.t, conn: connect()}
	testenv.Must(o.t, server.Export(new(notificationServer), notificationsPath, notifications))
	_, err := server.RequestName(notifications, 0)
	testenv.Must(o.t, err)
	app.Await(o)
	return app
}

// Send sends a notification. One that replaces another replaces the last.
func (a *App) Send(n Notification) {
	hints := map[string]dbus.Variant{}
	for name, value := range n.Hints {
		switch value := value.(type) {
		case string, bool:
			hints[name] = dbus.MakeVariant(value)
		case float64:
			hints[name] = dbus.MakeVariant(uint32(value))
		}
	}
	if n.Replaces != 0 {
		n.Replaces = a.last
	}
	testenv.Must(a.t, a.conn.Object(notifications, notificationsPath).
		Call(notifications+".Notify", 0, n.App, n.Replaces, n.Icon, n.Summary, n.Body, []string{}, hints, int32(-1)).Store(&a.last))
}

// Post sends a notification with no hints, and does not wait for the server.
func (a *App) Post(n Notification) {
	testenv.Must(a.t, a.conn.Object(notifications, notificationsPath).
		Go(notifications+".Notify", dbus.FlagNoReplyExpected, nil, n.App, uint32(0), n.Icon, n.Summary, n.Body, []string{}, map[string]dbus.Variant{}, int32(-1)).Err)
}

// SendLines sends each line of JSON.
func (a *App) SendLines(lines string) {
	for line := range strings.Lines(lines) {
		var n Notification
		testenv.Must(a.t, json.Unmarshal([]byte(line), &n))
		a.Send(n)
	}
}

// Await waits until the daemon has stored all that was sent.
func (a *App) Await(o *Otomo) {
	const marker = "marker"
	o.OK("digest", "privacy", marker, "count")
	Eventually(a.t, "a notification is heard", func() bool {
		a.Send(Notification{App: marker, Summary: "The end"})
		return o.Heard(marker) > 0
	})
	o.OK("digest", "privacy", marker, "ignore")
}

// Heard returns how many notifications of a source the daemon has.
func (o *Otomo) Heard(source string) int {
	for _, p := range JSON[[]api.SourcePrivacy](o, "digest", "privacy") {
		if p.Source == source {
			return p.Count
		}
	}
	return 0
}
