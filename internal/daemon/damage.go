package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"otomo/internal/api"
	"otomo/internal/desktop/notify"
	"otomo/internal/store"
)

// damageFeature tells the user of a damaged database that was replaced.
func (d *daemon) damageFeature() feature {
	var notice string
	if d.setAside != "" {
		notice = "the database was damaged, and is now " + d.setAside + "; what could still be read is in a new one"
		d.untold.Store(&notice)
	}
	return feature{
		run: func(ctx context.Context) {
			if notice != "" {
				slog.Warn(notice)
				_, _ = d.notifier.Send(ctx, notify.Notification{Summary: "Otomo repaired its database", Body: notice, Urgent: true}) // doctor says so too
			}
		},
		probes: func(api.Keys) []probe {
			probes := []probe{{"database", api.Broken, "", d.probeDatabase}}
			if files := store.SetAside(d.dirs.Database()); len(files) > 0 {
				probes = append(probes, probe{"old database", api.Missing, "delete it once you miss nothing; forgetting does not reach into it", func(context.Context) (string, error) {
					return "", errors.New("a damaged one was set aside: " + strings.Join(files, ", "))
				}})
			}
			return probes
		},
	}
}

func (d *daemon) probeDatabase(ctx context.Context) (string, error) {
	var verdict string
	if err := d.db.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&verdict); err != nil || verdict == "ok" {
		return d.dirs.Database(), d.explain(err)
	}
	return "", d.condemn()
}

// explain adds the way out to an error that comes from the database's file.
func (p *parts) explain(err error) error {
	switch {
	case store.IsDamaged(err):
		slog.Error("the database is damaged", "error", err)
		return p.condemn()
	case store.IsFull(err):
		return fmt.Errorf("the disk that holds %s is full; free some space, and try again", p.dirs.Data)
	}
	return err
}

func (p *parts) condemn() error {
	return errors.Join(
		errors.New("the database is damaged; after `otomo stop`, Otomo sets it aside and keeps what can still be read"),
		store.Condemn(p.dirs.Database()))
}
