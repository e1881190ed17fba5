// Package system holds the sources that tell of this machine.
package system

import (
	"fmt"
	"time"

	"github.com/godbus/dbus/v5"
	"golang.org/x/sys/unix"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/digest/intake"
	"otomo/internal/digest/source"
	"otomo/internal/sys/proc"
)

// CoreFolder is where systemd stores core dumps.
const CoreFolder = "/var/lib/systemd/coredump"

// A Machine is what the native sources look at.
type Machine struct {
	Runner *proc.Runner
	Config func() config.Sources
	// SessionBus and SystemBus each make a new connection.
	SessionBus, SystemBus dialer
	// Disks are folders whose file systems are measured with Statfs.
	Disks  []string
	Statfs func(string, *unix.Statfs_t) error
	Cores  string
}

type dialer = func() (*dbus.Conn, error)

// Sources returns the native sources.
func (m Machine) Sources() []source.Source {
	all := []source.Source{m.crashes(), m.updates(), m.power(), m.disk(), m.network(), m.units(), m.herdr()}
	for i := range all {
		all[i].Group = api.NativeSource
	}
	return all
}

func item(category, id string, at time.Time, intent intake.Intent, title, body string) source.Item {
	return source.Item{Category: category, Item: intake.Item{ID: id, Time: at, Kind: intake.System, Intent: intent, Title: title, Body: body}}
}

// A level is how bad a condition is.
type level int

const (
	fine level = iota
	bad
	critical
)

// An episode is one spell of a bad condition. All its reports have one id, so
// that the last takes the place of the others: a battery that is charging again raises no alert.
type episode struct {
	Worst level `json:",omitempty"`
	Began int64 `json:",omitempty"`
}

// move notes the level now, and returns the id to report under if it is worse than before, or over.
func (e *episode) move(to level, name string, now time.Time) (id string, news bool) {
	if to <= e.Worst && (to != fine || e.Worst == fine) {
		return "", false
	}
	if e.Worst == fine {
		e.Began = now.UnixMilli()
	}
	e.Worst = to
	return fmt.Sprint(name, ":", e.Began), true
}

// report returns the item for a condition at a level.
func (l level) report(category, id string, now time.Time, title, body string) source.Item {
	it := item(category, id, now, intake.Failure, title, body)
	switch l {
	case fine:
		it.Intent = intake.Completion
	case critical:
		it.Urgency = intake.Critical
	}
	return it
}
