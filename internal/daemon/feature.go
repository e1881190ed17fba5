package daemon

import (
	"context"

	"otomo/internal/api"
)

// A feature is how one part of Otomo plugs into the daemon. Any field may be nil.
type feature struct {
	// methods adds its handlers.
	methods func(methodTable)
	// run does its background work until the context ends.
	run func(context.Context)
	// saved is called after each save of the config.
	saved func()
	// needed reports that it has work switched on, which keeps an idle daemon alive.
	needed func() bool
	// settings are its sections in the panel's Settings.
	settings func(context.Context) []api.Section
	// unread counts what it has for the user to read. Raise [api.StatusTopic] when that changes.
	unread func(context.Context) int
	// probes are its lines in `otomo doctor`.
	probes func(api.Keys) []probe
}
