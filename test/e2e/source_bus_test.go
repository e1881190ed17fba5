package e2e

import (
	"strings"
	"syscall"
	"testing"

	"github.com/godbus/dbus/v5"
	"github.com/godbus/dbus/v5/prop"

	"otomo/internal/testenv"
	"otomo/test/product"
)

// A host is a connection on which UPower, NetworkManager and systemd answer.
type host struct {
	*dbus.Conn
	battery *prop.Properties
}

func newHost(t *testing.T, address string) host {
	const upower, network, systemd = "org.freedesktop.UPower", "org.freedesktop.NetworkManager", "org.freedesktop.systemd1"
	conn, err := dbus.Connect(address)
	testenv.Must(t, err)
	t.Cleanup(func() { conn.Close() })
	export := func(path dbus.ObjectPath, values prop.Map) *prop.Properties {
		exported, err := prop.Export(conn, path, values)
		testenv.Must(t, err)
		return exported
	}
	export("/org/freedesktop/UPower", prop.Map{upower: {"OnBattery": {Value: true}}})
	export("/org/freedesktop/NetworkManager", prop.Map{network: {"State": {Value: uint32(70)}, "Connectivity": {Value: uint32(4)}}})
	h := host{conn, export("/org/freedesktop/UPower/devices/DisplayDevice",
		prop.Map{upower + ".Device": {"IsPresent": {Value: true}, "Percentage": {Value: 50.0, Emit: prop.EmitTrue}}})}
	testenv.Must(t, conn.ExportMethodTable(map[string]any{
		"ListUnitsFiltered": func([]string) ([]struct{ Name string }, *dbus.Error) { return nil, nil },
	}, "/org/freedesktop/systemd1", systemd+".Manager"))
	for _, name := range []string{upower, network, systemd} {
		_, err = conn.RequestName(name, 0)
		testenv.Must(t, err)
	}
	return h
}

// killBus ends the dbus-daemon that the test started.
func (h host) killBus(t *testing.T) {
	var pid uint32
	testenv.Must(t, h.BusObject().Call("org.freedesktop.DBus.GetConnectionUnixProcessID", 0, "org.freedesktop.DBus").Store(&pid))
	testenv.Must(t, syscall.Kill(int(pid), syscall.SIGKILL))
	<-h.Context().Done()
}

func TestIntakeAndTheNativeSourcesSayThatABusHasGoneAndRecoverWithIt(t *testing.T) {
	sessionBus, systemBus := testenv.NewBin(t), testenv.NewBin(t)
	var session, system host
	w := newWorld(t, func(bin *testenv.Bin) {
		session, system = newHost(t, sessionBus.Bus()), newHost(t, systemBus.Bus())
		bin.Env = append(bin.Env, "DBUS_SESSION_BUS_ADDRESS=unix:path="+sessionBus.Runtime+"/bus", "DBUS_SYSTEM_BUS_ADDRESS=unix:path="+systemBus.Runtime+"/bus")
	})
	says := func(words string, args ...string) {
		t.Helper()
		product.Eventually(t, words, func() bool { return strings.Contains(w.OK(args...), words) })
	}
	contains(t, w.OK("source", "enable", "power"), "50%, on battery")
	contains(t, w.OK("source", "enable", "network"), "online")
	contains(t, w.OK("source", "enable", "units"), "0 failed units")
	w.NewApp()

	session.killBus(t)
	system.killBus(t)
	says("Notifications are not heard: cannot reach the session bus", "digest", "status")
	says("failed; cannot reach the system bus", "source", "show", "power")
	says("failed; cannot reach the session bus", "source", "show", "units")
	says("the system bus", "source", "show", "network")

	newHost(t, sessionBus.Bus())
	system = newHost(t, systemBus.Bus())
	w.NewApp()
	says("ok; online\n", "source", "show", "network")
	says("ok; 0 failed units\n", "source", "show", "units")
	says("ok; 50%, on battery\n", "source", "show", "power")
	system.battery.SetMust("org.freedesktop.UPower.Device", "Percentage", 7.0)
	says("Battery is nearly empty", "digest", "evidence")
	lacks(t, w.OK("digest", "status"), "are not heard")
}
