package system

import (
	"context"
	"slices"
	"time"

	"otomo/internal/api"
	"otomo/internal/digest/source"
)

const (
	networkManager     = "org.freedesktop.NetworkManager"
	networkManagerPath = "/org/freedesktop/NetworkManager"
)

// NetworkManager's values of State and Connectivity.
const (
	stateAsleep, stateDisconnected, stateDisconnecting, stateConnecting, stateLocal = 10, 20, 30, 40, 50

	noConnectivity, portal, limited = 1, 2, 3
)

type networkCursor struct{ Offline, Portal episode }

func (m Machine) network() source.Source {
	bus := service{m.SystemBus, networkManager, "NetworkManager"}
	return source.Source{
		Name: "network", Title: "Network", Description: "Losing the internet, and getting it back.",
		Permissions: []string{"Reads the state of the connection from NetworkManager, on the system bus. It sends nothing."},
		Categories: []api.SourceCategory{
			source.Category("offline", "Offline", "No network, or one that leads nowhere."),
			source.Category("portal", "Sign-in pages", "A network that wants you to sign in."),
		},
		// Waking and roaming drop the connection for a moment.
		Every: time.Hour, Settle: 15 * time.Second,
		Watch: func(ctx context.Context, changed func()) error {
			return bus.watch(ctx, subscription{interfaces: []string{networkManager}, matters: anyOf("State", "Connectivity")}, changed)
		},
		Read: func(ctx context.Context, q source.Query) (source.Reading, error) {
			var state, connectivity uint32
			if err := bus.ask(ctx, func(call caller) error {
				return call.get(networkManagerPath, networkManager, map[string]any{"State": &state, "Connectivity": &connectivity})
			}); err != nil {
				return source.Reading{}, err
			}
			return judgeNetwork(q, state, connectivity), nil
		},
	}
}

func judgeNetwork(q source.Query, state, connectivity uint32) (r source.Reading) {
	cursor := source.Resume[networkCursor](q)
	offline, walled, title := fine, fine, "The network is back"
	switch r.Status = "online"; {
	case state == stateAsleep:
		return source.Reading{Status: "networking is asleep"}
	case state == stateConnecting || state == stateDisconnecting:
		return source.Reading{Status: "the connection is changing"}
	case state == stateDisconnected || state == stateLocal || connectivity == noConnectivity: // Docker's bridge alone is local
		offline, title, r.Status = bad, "The network is down", "offline"
	case connectivity == portal:
		walled, title, r.Status = bad, "The network wants you to sign in", "behind a sign-in page"
	case connectivity == limited:
		offline, title, r.Status = bad, "The network does not reach the internet", "no internet"
	}
	var over []string
	track := func(category string, e *episode, now level) {
		if id, news := e.move(now, category, q.Now); news && now == max(offline, walled) {
			r.Items = append(r.Items, now.report(category, id, q.Now, title, ""))
		} else if news { // one trouble has taken the place of the other
			over = append(over, id)
		}
	}
	track("offline", &cursor.Offline, offline)
	track("portal", &cursor.Portal, walled)
	r.Cursor, r.Gone = cursor, func(id string) bool { return slices.Contains(over, id) }
	return r
}
