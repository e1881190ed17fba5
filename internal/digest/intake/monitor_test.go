package intake

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"otomo/internal/testenv"
)

// A server stands in for whichever program shows notifications.
type server struct{ last atomic.Uint32 }

func (s *server) Notify(_ string, replaces uint32, _, _, _ string, _ []string, _ map[string]dbus.Variant, _ int32) (uint32, *dbus.Error) {
	if replaces != 0 {
		return replaces, nil
	}
	return s.last.Add(1), nil
}

const serverPath = "/org/freedesktop/Notifications"

// A desk is a real bus with a server, a client and a monitor on it.
type desk struct {
	t              *testing.T
	home, address  string
	client, server *dbus.Conn
	items          chan Item
	health         chan error
}

func newDesk(t *testing.T) *desk {
	bin := testenv.NewBin(t)
	d := &desk{t: t, home: bin.Home, address: bin.Bus(), items: make(chan Item), health: make(chan error, 100)}
	d.client = d.connect()
	d.serve()
	return d
}

func (d *desk) connect() *dbus.Conn {
	conn, err := dbus.Connect(d.address)
	testenv.Must(d.t, err)
	d.t.Cleanup(func() { conn.Close() })
	return conn
}

func (d *desk) serve() {
	d.server = d.connect()
	testenv.Must(d.t, d.server.Export(&server{}, serverPath, service))
	_, err := d.server.RequestName(service, dbus.NameFlagAllowReplacement|dbus.NameFlagReplaceExisting)
	testenv.Must(d.t, err)
}

func (d *desk) monitor(address string, since time.Time) {
	var running sync.WaitGroup
	d.t.Cleanup(running.Wait)
	running.Go(func() {
		Monitor{
			Environ: func() []string { return []string{"DBUS_SESSION_BUS_ADDRESS=" + address} },
			Home:    d.home, Since: since,
			Health: func(err error) { d.health <- err },
			Handle: func(items []Item) {
				for _, it := range items {
					select {
					case d.items <- it:
					case <-d.t.Context().Done():
					}
				}
			},
		}.Run(d.t.Context())
	})
}

func listening(t *testing.T) *desk {
	d := newDesk(t)
	d.monitor(d.address, time.Time{})
	testenv.Must(t, receive(t, d.health))
	return d
}

func (d *desk) notify(app string, replaces uint32, summary, body string, hints map[string]any) (id uint32) {
	// Like notify-send, it addresses the server's unique name.
	call := d.client.Object(d.server.Names()[0], serverPath).Call(service+".Notify", 0, app, replaces, "", summary, body, []string{"default", "Open"}, hints, int32(-1))
	testenv.Must(d.t, call.Store(&id))
	return id
}

func receive[T any](t *testing.T, from <-chan T) T {
	t.Helper()
	select {
	case v := <-from:
		return v
	case <-time.After(30 * time.Second):
		t.Fatal("nothing came")
		panic("unreachable")
	}
}

func TestMonitorReadsHintsOfEveryTypeAroundAPicture(t *testing.T) {
	d := listening(t)
	type picture struct {
		Width, Height, Stride int32
		Alpha                 bool
		Bits, Channels        int32
		Pixels                []byte
	}
	pipe, other, err := os.Pipe()
	testenv.Must(t, err)
	defer pipe.Close()
	defer other.Close()
	d.notify("portal", 0, "With a file", "", map[string]any{"file": dbus.UnixFD(pipe.Fd())})
	if it := receive(t, d.items); it.Title != "With a file" {
		t.Errorf("got %+v", it)
	}
	for i, urgency := range []any{byte(2), uint32(2), int32(2), int64(2), uint16(2), "critical"} {
		d.notify("", 0, "Array degraded", strings.Repeat("é", maxText), map[string]any{
			"image-data": picture{Pixels: make([]byte, 4*maxText+i)}, "urgency": urgency, "desktop-entry": "org.example.Raid",
			"nested": map[string]any{"a": []picture{{}}}, "empty": []int64{}, "scale": 1.5,
		})
		if it := receive(t, d.items); it.Source != "org.example.Raid" || it.Urgency != Critical || len([]rune(it.Body)) != MaxBody {
			t.Errorf("with an urgency of type %T: %s, %s, %d bytes", urgency, it.Source, it.Urgency, len(it.Body))
		}
	}
}

func TestMonitorFollowsReplacements(t *testing.T) {
	d := listening(t)
	send := func(app string, replaces uint32) (uint32, string) {
		return d.notify(app, replaces, "Ada", "text", nil), receive(t, d.items).ID
	}
	id, first := send("backup", 0)
	_, unrelated := send("backup", 0)
	_, second := send("backup", id)
	_, third := send("backup", id)
	if second != first || third != first || unrelated == first {
		t.Errorf("%s was updated by %s and %s, beside %s", first, second, third, unrelated)
	}
	if _, stolen := send("other", id); stolen == first {
		t.Error("one app replaced another's item")
	}
	id, first = send("Slack", 0)
	if _, next := send("Slack", id); next == first {
		t.Error("a message took the place of the one before it")
	}
	id, first = send("backup", 0)
	testenv.Must(t, d.server.Emit(serverPath, service+".NotificationClosed", id, uint32(1)))
	send("barrier", 0)
	if _, next := send("backup", id); next == first {
		t.Error("a closed notification was replaced")
	}
	id, first = send("backup", 0)
	d.serve()
	if _, next := send("backup", id); next == first {
		t.Error("an id outlived its server")
	}
}

func TestMonitorIgnoresOurOwn(t *testing.T) {
	d := listening(t)
	d.notify("Otomo", 0, "ours", "", nil)
	d.notify("script", 0, "theirs", "", nil)
	if it := receive(t, d.items); it.Title != "theirs" {
		t.Errorf("got %+v", it)
	}
}

func TestMonitorLosesNothingWhileItsReaderIsStuck(t *testing.T) {
	d := listening(t)
	const burst = 2 * queueSize
	for i := range burst {
		d.notify("burst", 0, fmt.Sprint("n", i), "", nil)
	}
	for i := range burst {
		if it := receive(t, d.items); it.Title != fmt.Sprint("n", i) {
			t.Fatalf("item %d is %q", i, it.Title)
		}
	}
}

// relay passes one connection on to the bus, until it is cut.
func relay(t *testing.T, socket, address string) (cut func()) {
	path, _, _ := strings.Cut(strings.TrimPrefix(address, "unix:path="), ",")
	listener, err := net.Listen("unix", socket)
	testenv.Must(t, err)
	defer listener.Close()
	near, err := listener.Accept()
	testenv.Must(t, err)
	far, err := net.Dial("unix", path)
	testenv.Must(t, err)
	ctx, cut := context.WithCancel(t.Context())
	for _, pair := range [][2]net.Conn{{near, far}, {far, near}} {
		go func() { _, _ = io.Copy(pair[0], pair[1]) }()
		context.AfterFunc(ctx, func() { pair[0].Close() })
	}
	return cut
}

func TestMonitorReconnectsAndFillsTheGapOnce(t *testing.T) {
	d := newDesk(t)
	record := func(summary string, at time.Time) {
		write(t, d.home, fmt.Sprintf("notifications/history/%d-1.json", at.UnixMilli()), fmt.Sprintf(`{"app":"a","summary":%q,"timestamp":%d}`, summary, at.UnixMilli()))
	}
	expect := func(title string) {
		t.Helper()
		if it := receive(t, d.items); it.Title != title {
			t.Fatalf("got %q, want %q", it.Title, title)
		}
	}
	connected := func() {
		for receive(t, d.health) != nil {
			continue
		}
	}
	stopped := time.Now().Add(-time.Hour)
	record("heard by the last run", stopped.Add(5*time.Millisecond))
	record("while stopped", stopped.Add(time.Minute))
	socket := filepath.Join(d.home, "bus")
	d.monitor("unix:path="+socket, stopped)
	if err := receive(t, d.health); err == nil || !strings.Contains(err.Error(), "cannot reach the session bus") {
		t.Fatalf("with no bus: %v", err)
	}
	cut := relay(t, socket, d.address)
	connected()
	expect("while stopped")
	record("live", time.Now())
	d.notify("a", 0, "live", "", nil)
	expect("live")

	cut()
	if receive(t, d.health) == nil {
		t.Fatal("the loss was not reported")
	}
	record("in the gap", time.Now().Add(time.Millisecond))
	time.Sleep(2 * time.Millisecond) // rows are stamped to the millisecond
	relay(t, socket, d.address)
	connected()
	d.notify("a", 0, "live again", "", nil)
	expect("in the gap")
	expect("live again")
}
