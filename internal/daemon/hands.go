package daemon

import (
	"context"

	"otomo/internal/api"
)

func (d *daemon) handsFeature() feature {
	d.hands.Changed = func() {
		d.changed(api.HandsTopic)
		d.changed(api.StatusTopic)
	}
	return feature{
		methods: func(t methodTable) {
			handleGet(t, api.GetHands, func(context.Context) (api.Hands, error) {
				return api.Hands{Active: d.hands.Active()}, nil
			})
		},
	}
}
