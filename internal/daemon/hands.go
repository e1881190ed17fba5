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
			handle(t, api.GetHands, func(context.Context, *client, api.None) (api.Hands, error) {
				return api.Hands{Active: d.hands.Active()}, nil
			})
		},
	}
}
