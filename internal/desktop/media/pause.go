package media

import (
	"context"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"
)

// commandTime is how long the players have to pause or resume.
const commandTime = 2 * time.Second

// Pause pauses every player that is playing, and returns their tracks. resume starts
// them again, but for any that the user has stopped meanwhile. It works after ctx has ended.
func Pause(ctx context.Context, bus *dbus.Conn) (tracks []Track, resume func()) {
	ctx = context.WithoutCancel(ctx)
	names, _ := players(ctx, bus, commandTime) // then there is nothing to pause
	var (
		mu     sync.Mutex
		paused []string
	)
	each(ctx, names, func(ctx context.Context, name string) {
		if track := ask(ctx, bus, name); track != (Track{}) {
			// One that does not answer may pause all the same, so it counts.
			bus.Object(name, path).CallWithContext(ctx, prefix+".Player.Pause", dbus.FlagNoAutoStart)
			mu.Lock()
			defer mu.Unlock()
			paused, tracks = append(paused, name), append(tracks, track)
		}
	})
	return tracks, func() {
		each(ctx, paused, func(ctx context.Context, name string) {
			if words(properties(ctx, bus, name, prefix+".Player")["PlaybackStatus"]) != "Stopped" {
				bus.Object(name, path).CallWithContext(ctx, prefix+".Player.Play", dbus.FlagNoAutoStart)
			}
		})
	}
}

func each(ctx context.Context, names []string, do func(context.Context, string)) {
	ctx, cancel := context.WithTimeout(ctx, commandTime)
	defer cancel()
	var all sync.WaitGroup
	for _, name := range names {
		all.Go(func() { do(ctx, name) })
	}
	all.Wait()
}
