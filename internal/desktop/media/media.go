// Package media asks MPRIS players what they are playing, and pauses them.
package media

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"

	"otomo/internal/sys/text"
)

const (
	prefix    = "org.mpris.MediaPlayer2"
	path      = "/org/mpris/MediaPlayer2"
	maxTracks = 4
	// patience is how long a player has to answer. A question waits on it.
	patience = 150 * time.Millisecond
)

// A Track is what one player is playing. Its fields are outside text, cleaned and bounded.
type Track struct {
	Player string `json:"player"`
	Title  string `json:"title,omitempty"`
	Artist string `json:"artist,omitempty"`
}

// Playing returns up to four tracks. It starts no player, and leaves out those
// that are paused or do not answer at once.
func Playing(ctx context.Context, bus *dbus.Conn) ([]Track, error) {
	return playing(ctx, bus, patience)
}

func playing(ctx context.Context, bus *dbus.Conn, patience time.Duration) ([]Track, error) {
	names, err := players(ctx, bus, max(patience, time.Second))
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	tracks := make([]Track, len(names))
	var asked sync.WaitGroup
	for i, name := range names {
		asked.Go(func() { tracks[i] = ask(ctx, bus, name) })
	}
	asked.Wait()
	tracks = slices.DeleteFunc(tracks, func(t Track) bool { return t == Track{} })
	return tracks[:min(len(tracks), maxTracks)], err
}

func players(ctx context.Context, bus *dbus.Conn, patience time.Duration) ([]string, error) {
	listing, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var names []string
	if err := bus.BusObject().CallWithContext(listing, "org.freedesktop.DBus.ListNames", 0).Store(&names); err != nil {
		return nil, fmt.Errorf("cannot list the media players: %w", err)
	}
	// playerctld only repeats another player.
	names = slices.DeleteFunc(names, func(name string) bool {
		return !strings.HasPrefix(name, prefix+".") || name == prefix+".playerctld"
	})
	slices.Sort(names)
	return names, nil
}

// properties returns those of one of a player's interfaces. A player that fails has none.
func properties(ctx context.Context, bus *dbus.Conn, name, iface string) (all map[string]dbus.Variant) {
	_ = bus.Object(name, path).CallWithContext(ctx, "org.freedesktop.DBus.Properties.GetAll", dbus.FlagNoAutoStart, iface).Store(&all)
	return all
}

// ask returns what a player is playing, or the zero Track.
func ask(ctx context.Context, bus *dbus.Conn, name string) Track {
	player := properties(ctx, bus, name, prefix+".Player")
	if words(player["PlaybackStatus"]) != "Playing" {
		return Track{}
	}
	metadata, _ := player["Metadata"].Value().(map[string]dbus.Variant)
	short, _, _ := strings.Cut(strings.TrimPrefix(name, prefix+"."), ".")
	return Track{
		Player: cmp.Or(words(properties(ctx, bus, name, prefix)["Identity"]), short),
		Title:  words(metadata["xesam:title"]),
		Artist: words(metadata["xesam:artist"]),
	}
}

// words reads a string or a list of them: players send either.
func words(v dbus.Variant) string {
	s, _ := v.Value().(string)
	if list, ok := v.Value().([]string); ok {
		s = strings.Join(list, ", ")
	}
	return text.Line(s, 240)
}
