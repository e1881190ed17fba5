package e2e

import (
	"context"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/godbus/dbus/v5"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"otomo/internal/api"
	"otomo/internal/desktop/hypr/hyprtest"
	"otomo/internal/model/modeltest"
	"otomo/internal/testenv"
	"otomo/test/product"
)

func TestANewHyprlandIsFoundAndFollowed(t *testing.T) {
	d := newMCPDesktop(t, "stdio", statefulMCP)
	var updates atomic.Int32
	c := d.attach("agent", &sdk.ClientOptions{ResourceUpdatedHandler: func(context.Context, *sdk.ResourceUpdatedNotificationRequest) { updates.Add(1) }})
	testenv.Must(t, c.Subscribe(t.Context(), &sdk.SubscribeParams{URI: "omarchy://desktop/state"}))
	c.ok("omarchy_desktop_state", `{}`, "chromium")

	d.hypr.Exit()
	c.fails("omarchy_desktop_state", `{}`, "needs Hyprland, which is not running")
	d.hypr.Restart()
	c.ok("window", `{"action":"move","window":"browser","workspace":"3"}`, `"workspace":"3"`)
	// More than the old one can have left on their way.
	want := updates.Load() + 4
	product.Eventually(t, "subscribers hear of the new one", func() bool {
		d.hypr.Edit(func(*hyprtest.State) {})
		return updates.Load() >= want
	})
}

func TestAShellThatRestartsIsNamedAndUsedAgain(t *testing.T) {
	d := newDesktop(t)
	calls := map[string]string{
		"omarchy_media":         `{}`,
		"omarchy_osd":           `{"message":"hello"}`,
		"omarchy_shell_call":    `{"target":"media","method":"pause"}`,
		"omarchy_shell_targets": `{"refresh":true}`,
		"omarchy_toggle":        `{"feature":"do_not_disturb","state":"status"}`,
	}
	for state, want := range map[string]string{"down": "`omarchy restart shell` starts it", "starting": "still starting"} {
		for tool, args := range calls {
			d.omarchy.Set("shell", "up")
			d.OK("tool", "call", tool, args)
			d.omarchy.Set("shell", state)
			d.Fails(want, "tool", "call", tool, args)
		}
	}
}

type musicPlayer struct{ title string }

func (p musicPlayer) GetAll(string) (map[string]any, *dbus.Error) {
	return map[string]any{"PlaybackStatus": "Playing", "Metadata": map[string]any{"xesam:title": p.title}}, nil
}

func TestANewSessionBusIsUsedByTheSameDaemon(t *testing.T) {
	var address string
	d := newDesktop(t, func(b *testenv.Bin) { address = b.Bus() })
	ask := func() string {
		d.model.Script(modeltest.Say("Fine."))
		d.OK("ask", "what is playing?")
		return d.lastRequest().Last().Text
	}
	hears := func(title string) *dbus.Conn {
		conn, err := dbus.Connect(address)
		testenv.Must(t, err)
		t.Cleanup(func() { conn.Close() })
		testenv.Must(t, conn.Export(musicPlayer{title}, "/org/mpris/MediaPlayer2", "org.freedesktop.DBus.Properties"))
		_, err = conn.RequestName("org.mpris.MediaPlayer2.test", 0)
		testenv.Must(t, err)
		product.Eventually(t, title+" is heard", func() bool { return strings.Contains(ask(), title) })
		return conn
	}
	conn := hears("So What")
	daemon := product.JSON[api.Status](d.Otomo, "status").PID

	var pid uint32
	testenv.Must(t, conn.BusObject().Call("org.freedesktop.DBus.GetConnectionUnixProcessID", 0, "org.freedesktop.DBus").Store(&pid))
	bus, err := os.FindProcess(int(pid))
	testenv.Must(t, err)
	testenv.Must(t, bus.Kill())
	<-conn.Context().Done()
	lacks(t, ask(), "So What")

	address = d.bin.Bus()
	hears("Naima")
	if now := product.JSON[api.Status](d.Otomo, "status").PID; now != daemon {
		t.Errorf("the daemon was %d, and is %d", daemon, now)
	}
}
