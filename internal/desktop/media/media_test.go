package media

import (
	"slices"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"otomo/internal/testenv"
)

type player struct {
	properties map[string]any
	// hang, if not nil, holds back every answer until it is closed.
	hang <-chan struct{}
}

func (p player) GetAll(string) (map[string]any, *dbus.Error) {
	if p.hang != nil {
		<-p.hang
	}
	return p.properties, nil
}

func TestOnlyWhatPlaysAndAnswersIsListed(t *testing.T) {
	address := testenv.NewBin(t).Bus()
	connect := func() *dbus.Conn {
		conn, err := dbus.Connect(address)
		testenv.Must(t, err)
		t.Cleanup(func() { conn.Close() })
		return conn
	}
	start := func(name string, p player) {
		conn := connect()
		testenv.Must(t, conn.Export(p, "/org/mpris/MediaPlayer2", "org.freedesktop.DBus.Properties"))
		_, err := conn.RequestName(prefix+"."+name, 0)
		testenv.Must(t, err)
	}
	plays := func(metadata any) map[string]any {
		return map[string]any{"PlaybackStatus": "Playing", "Metadata": metadata}
	}
	spotify := plays(map[string]any{"xesam:title": "So\x1b What\u202e", "xesam:artist": []string{"Miles", "Trane"}})
	spotify["Identity"] = "Spotify"
	for name, p := range map[string]player{
		"spotify":        {properties: spotify},
		"playerctld":     {properties: spotify},
		"mpv.instance42": {properties: plays(map[string]any{"xesam:title": 7, "xesam:artist": "Solo"})},
		"odd":            {properties: plays("no map")},
		"paused":         {properties: map[string]any{"PlaybackStatus": "Paused"}},
	} {
		start(name, p)
	}
	got, err := playing(t.Context(), connect(), time.Hour)
	if want := []Track{{"mpv", "", "Solo"}, {Player: "odd"}, {"Spotify", "So What", "Miles, Trane"}}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	start("hung", player{properties: plays(""), hang: t.Context().Done()})
	if got, _ := Playing(t.Context(), connect()); slices.Contains(got, Track{Player: "hung"}) {
		t.Errorf("with a player that hangs, got %q", got)
	}
}
