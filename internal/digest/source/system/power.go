package system

import (
	"context"
	"fmt"
	"math"
	"time"

	"otomo/internal/api"
	"otomo/internal/digest/intake"
	"otomo/internal/digest/source"
)

const (
	upower       = "org.freedesktop.UPower"
	upowerPath   = "/org/freedesktop/UPower"
	upowerDevice = upower + ".Device"
	// displayDevice is all of a machine's own batteries as one, and no mouse's.
	displayDevice   = upowerPath + "/devices/DisplayDevice"
	criticalPercent = 10
)

type powerCursor struct {
	OnBattery *bool
	Battery   episode
}

func (m Machine) power() source.Source {
	bus := service{m.SystemBus, upower, "UPower"}
	return source.Source{
		Name: "power", Title: "Power", Description: "A low battery, and the charger coming and going.",
		Permissions: []string{"Reads the battery's charge from UPower, on the system bus."},
		Categories: []api.SourceCategory{
			source.Category("battery", "Low battery", "At 10% it raises an alert."),
			source.Optional("charger", "Charger", "Each time it is plugged in or pulled."),
		},
		Every: time.Hour, Settle: time.Second,
		Watch: func(ctx context.Context, changed func()) error {
			return bus.watch(ctx, subscription{interfaces: []string{upower, upowerDevice}, matters: anyOf("OnBattery", "Percentage", "IsPresent")}, changed)
		},
		Read: func(ctx context.Context, q source.Query) (source.Reading, error) {
			var onBattery, present bool
			var percent float64
			if err := bus.ask(ctx, func(call caller) error {
				if err := call.get(upowerPath, upower, map[string]any{"OnBattery": &onBattery}); err != nil {
					return err
				}
				return call.get(displayDevice, upowerDevice, map[string]any{"IsPresent": &present, "Percentage": &percent})
			}); err != nil || !present {
				return source.Reading{Status: "this machine has no battery"}, err
			}
			return m.judgePower(q, onBattery, int(math.Round(percent))), nil
		},
	}
}

func (m Machine) judgePower(q source.Query, onBattery bool, percent int) (r source.Reading) {
	cursor := source.Resume[powerCursor](q)
	charge, charger := fmt.Sprintf("The battery is at %d%%.", percent), "Charger plugged in"
	r.Status = fmt.Sprintf("%d%%, plugged in", percent)
	if onBattery {
		r.Status, charger = fmt.Sprintf("%d%%, on battery", percent), "Charger unplugged"
	}
	if cursor.OnBattery != nil && *cursor.OnBattery != onBattery {
		r.Items = append(r.Items, item("charger", fmt.Sprint("charger:", q.Now.UnixMilli()), q.Now, intake.Update, charger, charge))
	}
	now, title := fine, "Battery is no longer running down"
	switch {
	case !onBattery:
	case percent <= criticalPercent:
		now, title = critical, "Battery is nearly empty"
	case percent <= m.Config().BatteryLowPercent || cursor.Battery.Worst != fine: // the estimate wobbles
		now, title = bad, "Battery is low"
	}
	if id, news := cursor.Battery.move(now, "battery", q.Now); news {
		r.Items = append(r.Items, now.report("battery", id, q.Now, title, charge))
	}
	cursor.OnBattery = &onBattery
	r.Cursor = cursor
	return r
}
