package notify_test

import (
	"os"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"otomo/internal/desktop/notify"
	"otomo/internal/desktop/session"
	"otomo/internal/sys/fspath"
	"otomo/internal/testenv"
)

const (
	service = "org.freedesktop.Notifications"
	path    = "/org/freedesktop/Notifications"
)

type shown struct {
	app, summary, body string
	hints              map[string]dbus.Variant
}

type server struct {
	shown  chan shown
	closed chan uint32
}

func (s server) Notify(app string, _ uint32, _, summary, body string, _ []string, hints map[string]dbus.Variant, _ int32) (uint32, *dbus.Error) {
	s.shown <- shown{app, summary, body, hints}
	return 7, nil
}

func (s server) CloseNotification(id uint32) *dbus.Error {
	s.closed <- id
	return nil
}

func TestANotificationIsPlainTextOpensThePanelAndIsWithdrawn(t *testing.T) {
	bin := testenv.NewBin(t)
	bin.Script("omarchy-shell", `echo "$@" >"$HOME/called"`)
	address := bin.Bus()
	connect := func() *dbus.Conn {
		conn, err := dbus.Connect(address)
		testenv.Must(t, err)
		t.Cleanup(func() { conn.Close() })
		return conn
	}
	ours, theirs := connect(), connect()
	n := notify.New(func() (*dbus.Conn, error) { return ours, nil }, bin.Runner())
	if _, err := n.Send(t.Context(), notify.Notification{Summary: "Nobody listens"}); err == nil {
		t.Error("it was sent with no server")
	}

	s := server{make(chan shown, 1), make(chan uint32, 1)}
	testenv.Must(t, theirs.Export(s, path, service))
	_, err := theirs.RequestName(service, 0)
	testenv.Must(t, err)
	id, err := n.Send(t.Context(), notify.Notification{Summary: "Two\nlines", Body: `<img src="x"> & more`, Opens: "activity"})
	testenv.Must(t, err)
	got := <-s.shown
	if got.app != "Otomo" || got.summary != "Two lines" || got.body != `&lt;img src="x"&gt; &amp; more` ||
		got.hints["omarchy-exec-argv"].Value() != `["omarchy-shell","-q","otomo.assistant","open","activity"]` {
		t.Errorf("%+v", got)
	}

	testenv.Must(t, theirs.Emit(path, service+".ActionInvoked", uint32(id), "default"))
	var called []byte
	for deadline := time.Now().Add(time.Minute); len(called) == 0 && time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		called, _ = os.ReadFile(bin.Home + "/called")
	}
	if string(called) != "-q otomo.assistant open activity\n" {
		t.Errorf("a click ran %q", called)
	}

	n.Withdraw(t.Context(), id)
	if closed := <-s.closed; closed != 7 {
		t.Errorf("closed %d", closed)
	}
}

func TestANotificationThatIsTakenLateStillOpensThePanel(t *testing.T) {
	bin := testenv.NewBin(t)
	bin.Script("omarchy-shell", `: >"$HOME/called"`)
	conn, err := dbus.Connect(bin.Bus())
	testenv.Must(t, err)
	defer conn.Close()
	s := server{shown: make(chan shown)}
	testenv.Must(t, conn.Export(s, path, service))
	_, err = conn.RequestName(service, 0)
	testenv.Must(t, err)
	login := session.New(bin.Env)
	defer login.Close()
	if _, err := notify.New(login.Bus, bin.Runner()).Send(t.Context(), notify.Notification{Opens: "ask"}); err == nil {
		t.Fatal("the server has not answered, yet it was sent")
	}
	<-s.shown
	for deadline := time.Now().Add(time.Minute); !fspath.Exists(bin.Home, "called"); time.Sleep(5 * time.Millisecond) {
		if testenv.Must(t, conn.Emit(path, service+".ActionInvoked", uint32(7), "default")); time.Now().After(deadline) {
			t.Fatal("a click does nothing")
		}
	}
}

func TestAnIDMeansNothingToTheNextServer(t *testing.T) {
	bin := testenv.NewBin(t)
	address := bin.Bus()
	login := session.New(bin.Env)
	defer login.Close()
	n := notify.New(login.Bus, bin.Runner())
	s := server{make(chan shown, 1), make(chan uint32, 2)}
	var ids []notify.ID
	for range 2 {
		conn, err := dbus.Connect(address)
		testenv.Must(t, err)
		t.Cleanup(func() { conn.Close() })
		testenv.Must(t, conn.Export(s, path, service))
		_, err = conn.RequestName(service, dbus.NameFlagAllowReplacement|dbus.NameFlagReplaceExisting)
		testenv.Must(t, err)
		id, err := n.Send(t.Context(), notify.Notification{Summary: "Both number it 7"})
		testenv.Must(t, err)
		<-s.shown
		ids = append(ids, id)
	}
	if n.Withdraw(t.Context(), ids[0]); len(s.closed) > 0 {
		t.Error("the new server was told to close its own 7")
	}
	if n.Withdraw(t.Context(), ids[1]); <-s.closed != 7 {
		t.Error("another was closed")
	}
}
