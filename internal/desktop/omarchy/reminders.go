package omarchy

import (
	"context"
	"errors"
	"slices"
)

// A Reminder is a timer that has not gone off yet.
type Reminder struct {
	// Timer is its systemd unit, and At its time of day.
	Timer string `json:"timer"`
	At    string `json:"atTime"`
}

// Reminders lists the pending reminders.
func (o *Omarchy) Reminders(ctx context.Context) ([]Reminder, error) {
	var listing struct{ Reminders []Reminder }
	err := o.probeJSON(ctx, &listing, "omarchy-reminder", "show", "--json")
	return listing.Reminders, err
}

// CancelReminder stops one reminder. Omarchy itself can only clear them all.
func (o *Omarchy) CancelReminder(ctx context.Context, timer string) error {
	// Stopping fails for a timer that has gone off, which is as good.
	stopErr := o.run(ctx, "systemctl", "--user", "stop", "--", timer)
	pending, err := o.Reminders(ctx)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(pending, func(r Reminder) bool { return r.Timer == timer }) {
		return errors.Join(errors.New("the reminder is still set"), stopErr)
	}
	_, _ = o.Call(ctx, "omarchy.indicators", "refresh") // only the bar's icon depends on it
	return nil
}
