package system

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/godbus/dbus/v5"
	"github.com/godbus/dbus/v5/prop"
	"golang.org/x/sys/unix"

	"otomo/internal/config"
	"otomo/internal/digest/intake"
	"otomo/internal/digest/source"
	"otomo/internal/digest/source/sourcetest"
	"otomo/internal/testenv"
)

func newMachine(t *testing.T) (Machine, *testenv.Bin) {
	t.Parallel()
	bin := testenv.NewBin(t)
	return Machine{Runner: bin.Runner(), Config: func() config.Sources { return config.Default().Sources }, Cores: bin.Runtime}, bin
}

// newBus starts a real bus, and returns a way to it.
func newBus(t *testing.T) dialer {
	address := testenv.NewBin(t).Bus()
	return func() (*dbus.Conn, error) { return dbus.Connect(address) }
}

// A mock is a service with properties that signal their changes.
type mock struct {
	*dbus.Conn
	t *testing.T
}

func newMock(t *testing.T, dial dialer) mock {
	conn, err := dial()
	testenv.Must(t, err)
	t.Cleanup(func() { conn.Close() })
	return mock{conn, t}
}

func (m mock) object(path dbus.ObjectPath, iface string, values map[string]any) (set func(name string, value any)) {
	props := map[string]*prop.Prop{}
	for name, value := range values {
		props[name] = &prop.Prop{Value: value, Emit: prop.EmitTrue}
	}
	exported, err := prop.Export(m.Conn, path, prop.Map{iface: props})
	testenv.Must(m.t, err)
	return func(name string, value any) { exported.SetMust(iface, name, value) }
}

func (m mock) own(name string) {
	_, err := m.RequestName(name, 0)
	testenv.Must(m.t, err)
}

// watch starts a source's Watch, and returns what it tells.
func watch(t *testing.T, s source.Source) <-chan struct{} {
	ctx, cancel := context.WithCancel(t.Context())
	changes := make(chan struct{}, 100)
	var running sync.WaitGroup
	running.Go(func() {
		if err := s.Watch(ctx, func() { changes <- struct{}{} }); ctx.Err() == nil {
			t.Error(err)
			close(changes)
		}
	})
	t.Cleanup(func() {
		cancel()
		running.Wait()
	})
	<-changes
	return changes
}

func TestABatteryIsReportedAsItGetsWorseAndTakenBackWhenItCharges(t *testing.T) {
	m, _ := newMachine(t)
	m.SystemBus = newBus(t)
	r := sourcetest.New(t, m.power())
	r.Fails("UPower is not running")
	changes := watch(t, r.Source)

	upowerd := newMock(t, m.SystemBus)
	root := upowerd.object(upowerPath, upower, map[string]any{"OnBattery": false})
	battery := upowerd.object(displayDevice, upowerDevice, map[string]any{"IsPresent": true, "Percentage": 21.0})
	upowerd.own(upower)
	<-changes
	r.Yields()
	step := func(set func(string, any), name string, value any, titles ...string) []source.Item {
		t.Helper()
		set(name, value)
		<-changes
		return r.Yields(titles...).Items
	}
	step(root, "OnBattery", true, "Charger unplugged")
	low := step(battery, "Percentage", 20.0, "Battery is low")[0]
	step(battery, "Percentage", 21.0)
	step(battery, "Percentage", 15.0)
	empty := step(battery, "Percentage", 9.6, "Battery is nearly empty")[0]
	back := step(root, "OnBattery", false, "Charger plugged in", "Battery is no longer running down")[1]
	if low.Urgency == intake.Critical || empty.Urgency != intake.Critical || low.ID != empty.ID || back.ID != low.ID {
		t.Errorf("%+v\n%+v\n%+v", low, empty, back)
	}
	if again := step(root, "OnBattery", true, "Charger unplugged", "Battery is nearly empty")[1]; again.ID == low.ID {
		t.Error("a second spell has the id of the first")
	}
	step(battery, "IsPresent", false)
}

func TestTheNetworkIsReportedWhenItIsLostButNotWhileItSleeps(t *testing.T) {
	m, _ := newMachine(t)
	m.SystemBus = newBus(t)
	nm := newMock(t, m.SystemBus)
	set := nm.object(networkManagerPath, networkManager, map[string]any{"State": uint32(70), "Connectivity": uint32(4)})
	nm.own(networkManager)
	r := sourcetest.New(t, m.network())
	changes := watch(t, r.Source)
	step := func(state, connectivity uint32, titles ...string) source.Reading {
		t.Helper()
		set("State", state)
		set("Connectivity", connectivity)
		<-changes
		<-changes
		return r.Yields(titles...)
	}
	step(70, 4)
	step(10, 1)
	step(40, 1)
	step(30, 1)
	down := step(50, 0, "The network is down").Items[0]
	step(30, 0)
	step(20, 1)
	step(60, 3)
	if !step(60, 2, "The network wants you to sign in").Gone(down.ID) {
		t.Error("it is still said to be down")
	}
	step(70, 4, "The network is back")
}

// A mockManager lists units, once it was subscribed to.
type mockManager struct {
	mu         sync.Mutex
	subscribed bool
	units      []listedUnit
}

func (m *mockManager) Subscribe() *dbus.Error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.subscribed = true
	return nil
}

func (m *mockManager) ListUnitsFiltered([]string) ([]listedUnit, *dbus.Error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.units, nil
}

func TestAFailedUnitIsHeardAndOneSystemdDoesNotHideTheOther(t *testing.T) {
	m, _ := newMachine(t)
	m.SessionBus, m.SystemBus = newBus(t), newBus(t)
	r := sourcetest.New(t, m.units())
	user, units := newMock(t, m.SessionBus), &mockManager{}
	testenv.Must(t, user.Export(units, systemdPath, systemdManager))
	set := user.object("/unit", systemdUnit, map[string]any{"ActiveState": "active", "StateChangeTimestamp": uint64(r.Now.UnixMicro())})
	user.own(systemd)
	changes := watch(t, r.Source)
	<-changes // of the second bus

	units.mu.Lock()
	for _, name := range []string{"backup.service", "app-chromium-12.scope"} {
		units.units = append(units.units, listedUnit{Name: name, Description: "Nightly backup", Path: "/unit", JobPath: "/"})
	}
	if !units.subscribed {
		t.Error("systemd sends no signal unless it is subscribed to")
	}
	units.mu.Unlock()
	set("ActiveState", "failed")
	<-changes
	found := r.Fails("the system's systemd is not running")
	if sourcetest.Titles(found) != "backup.service failed" || found.Items[0].Body != "Nightly backup. Its log: journalctl --user-unit backup.service" || found.Gone != nil {
		t.Errorf("%+v", found)
	}
	r.Categories = []string{"user"}
	if again := r.Yields("backup.service failed"); again.Items[0].ID != found.Items[0].ID {
		t.Error("the same failure has a new id")
	}

	units.mu.Lock()
	units.units = nil
	units.mu.Unlock()
	set("ActiveState", "active")
	if <-changes; !r.Yields().Gone(found.Items[0].ID) {
		t.Error("a unit that runs again still waits for a digest")
	}
}

func TestADiskAtTheMarkIsReportedOnce(t *testing.T) {
	m, _ := newMachine(t)
	var used uint64
	m.Disks, m.Statfs = []string{"/", "/home/ama"}, func(_ string, fs *unix.Statfs_t) error {
		fs.Blocks, fs.Bfree, fs.Bavail, fs.Bsize = 105, 105-used, 100-used, 1<<30 // five are root's
		return nil
	}
	r := sourcetest.New(t, m.disk())
	for _, step := range []struct {
		used uint64
		want string
	}{{84, ""}, {85, "The disk at / is filling up"}, {84, ""}, {86, ""}, {95, "The disk at / is almost full"}, {90, ""}, {95, ""}, {82, "There is room again on /"}, {84, ""}} {
		used = step.used
		r.Yields(step.want)
	}
}

func TestAHomeOnASecondDiskOfTheSameSizeIsMeasuredToo(t *testing.T) {
	m, _ := newMachine(t)
	m.Disks, m.Statfs = []string{"/", "/home/ama"}, func(path string, fs *unix.Statfs_t) error {
		free := map[string]uint64{"/": 700, "/home/ama": 20}[path]
		fs.Blocks, fs.Bfree, fs.Bavail = 1000, free, free
		return nil
	}
	sourcetest.New(t, m.disk()).Yields("The disk at /home/ama is almost full")
}

func TestACrashIsHeardAndNoCrashIsNoFailure(t *testing.T) {
	m, bin := newMachine(t)
	r := sourcetest.New(t, m.crashes())
	r.Fails("coredumpctl is not installed")
	bin.Script("coredumpctl", `printf 'Hint: You are currently not seeing messages from other users and the system.\nNo coredumps found.\n' >&2; exit 1`)
	r.Yields()
	bin.Script("coredumpctl", `echo "No journal files were opened due to insufficient permissions." >&2; exit 1`)
	r.Fails("insufficient permissions")

	changes := watch(t, r.Source)
	bin.Script("coredumpctl", fmt.Sprintf(`echo '[{"time":%d,"pid":41,"uid":%d,"gid":1,"sig":11,"corefile":"present","exe":"/usr/bin/foot","size":4096},
		{"time":1,"pid":42,"uid":65000,"gid":1,"sig":null,"corefile":"none","exe":null,"size":null}]'`, r.Now.UnixMicro(), os.Getuid()))
	testenv.Must(t, os.WriteFile(m.Cores+"/core.foot", nil, 0o600))
	<-changes
	items := r.Yields("foot crashed", "A program crashed").Items
	if !strings.Contains(items[0].Body, "SIGSEGV") || items[0].Category != "user" || items[1].Category != "system" {
		t.Errorf("%+v", items)
	}
}

func TestAnUpdateCheckThatBreaksIsNotUpToDate(t *testing.T) {
	m, bin := newMachine(t)
	r := sourcetest.New(t, m.updates())
	bin.Script(updateCheck, `echo "omarchy 4.0.3-1 -> 4.1.0-1"`)
	id := r.Yields("An Omarchy update is available").Items[0].ID
	bin.Script(updateCheck, `echo "OMARCHY_PATH: unbound variable" >&2; exit 1`)
	r.Fails("unbound variable")
	bin.Script(updateCheck, `echo "Omarchy is up to date"; exit 1`)
	bin.Script("checkupdates", `echo "==> ERROR: Cannot fetch updates" >&2; exit 1`)
	r.Fails("Cannot fetch updates")
	bin.Script("checkupdates", "exit 2")
	if !r.Yields().Gone(id) {
		t.Error("an update that was installed still waits")
	}
}

func TestAnAgentIsReportedEachTimeItStopsAndTakenBackWhenItGoesOn(t *testing.T) {
	m, bin := newMachine(t)
	r := sourcetest.New(t, m.herdr())
	become := func(status string, changes int) {
		bin.Script("herdr", fmt.Sprintf(`echo '{"result":{"agents":[{"agent":"codex","agent_status":"%s","state_change_seq":%d,"cwd":"/src/ledger","pane_id":"w1:p1"}]}}'`, status, changes))
	}
	become("blocked", 1)
	id := r.Yields("codex in ledger is waiting for you").Items[0].ID
	if r.Yields().Gone(id) {
		t.Error("it still waits")
	}
	if become("working", 2); !r.Yields().Gone(id) {
		t.Error("it no longer waits")
	}
	become("done", 3)
	r.Yields("codex in ledger has finished")
	become("done", 5)
	r.Yields("codex in ledger has finished")
}
