package system

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"
	"golang.org/x/sync/errgroup"

	"otomo/internal/api"
	"otomo/internal/digest/intake"
	"otomo/internal/digest/source"
	"otomo/internal/sys/text"
)

const (
	systemd        = "org.freedesktop.systemd1"
	systemdPath    = "/org/freedesktop/systemd1"
	systemdManager = systemd + ".Manager"
	systemdUnit    = systemd + ".Unit"
)

// A manager is one of the two systemds. flag is how journalctl is told of its units.
type manager struct {
	service
	category, flag string
}

// A listedUnit is a row of ListUnitsFiltered.
type listedUnit struct {
	Name, Description, Load, Active, Sub, Follows string
	Path                                          dbus.ObjectPath
	Job                                           uint32
	JobType                                       string
	JobPath                                       dbus.ObjectPath
}

func (m Machine) units() source.Source {
	managers := []manager{
		{service{m.SessionBus, systemd, "your systemd"}, "user", "--user-unit"},
		{service{m.SystemBus, systemd, "the system's systemd"}, "system", "--unit"},
	}
	return source.Source{
		Name: "units", Title: "Failed units", Description: "Services, timers and mounts that systemd could not keep going.",
		Permissions: []string{"Reads the names of failed units from systemd, on the session and system buses, and no log."},
		Categories:  []api.SourceCategory{source.Category("user", "Your units", ""), source.Category("system", "System units", "")},
		Every:       time.Hour, Settle: 2 * time.Second,
		Watch: func(ctx context.Context, changed func()) error {
			both, ctx := errgroup.WithContext(ctx)
			for _, m := range managers {
				both.Go(func() error { return m.watch(ctx, failures(), changed) })
			}
			return both.Wait()
		},
		Read: func(ctx context.Context, q source.Query) (r source.Reading, err error) {
			for _, m := range managers {
				if slices.Contains(q.Categories, m.category) {
					items, failed := m.failed(ctx, q.Now.Location())
					r.Items, err = append(r.Items, items...), errors.Join(err, failed)
				}
			}
			if r.Status = text.Count(len(r.Items), "failed unit"); err == nil {
				r.Gone = source.Absent(r.Items)
			}
			return r, err
		},
	}
}

// failures hears a unit fail, and then recover.
func failures() subscription {
	failed := map[dbus.ObjectPath]bool{}
	return subscription{
		interfaces: []string{systemdUnit},
		matters: func(unit dbus.ObjectPath, changes map[string]dbus.Variant) bool {
			was := failed[unit]
			if state, told := changes["ActiveState"]; state.Value() == "failed" {
				failed[unit] = true
			} else if told {
				delete(failed, unit)
			}
			return failed[unit] != was
		},
		begin: func(call caller) error { return call(systemdPath, systemdManager+".Subscribe", nil) },
	}
}

// failed returns an item for each failed unit, whose id is new once a day at most.
func (m manager) failed(ctx context.Context, zone *time.Location) (items []source.Item, err error) {
	err = m.ask(ctx, func(call caller) error {
		var units []listedUnit
		if err := call(systemdPath, systemdManager+".ListUnitsFiltered", []any{[]string{"failed"}}, &units); err != nil {
			return err
		}
		for _, u := range units {
			// Each launched app has a unit, which fails whenever the app exits with an error.
			if strings.HasSuffix(u.Name, ".scope") || strings.HasPrefix(u.Name, "app-") || strings.HasPrefix(u.Name, "run-") {
				continue
			}
			var micros uint64
			if err := call.get(u.Path, systemdUnit, map[string]any{"StateChangeTimestamp": &micros}); err != nil {
				return err
			}
			at := time.UnixMicro(int64(micros)).In(zone)
			items = append(items, item(m.category, m.category+":"+u.Name+":"+at.Format(time.DateOnly), at, intake.Failure,
				u.Name+" failed", fmt.Sprintf("%s. Its log: journalctl %s %s", strings.TrimSuffix(u.Description, "."), m.flag, u.Name)))
		}
		return nil
	})
	return items, err
}
