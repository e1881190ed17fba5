package media

import (
	"slices"
	"testing"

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
	playing := func(metadata any) map[string]any {
		return map[string]any{"PlaybackStatus": "Playing", "Metadata": metadata}
	}
	spotify := playing(map[string]any{"xesam:title": "So\x1b What\u202e", "xesam:artist": []string{"Miles", "Trane"}})
	spotify["Identity"] = "Spotify"
	for name, p := range map[string]player{
		"spotify":        {properties: spotify},
		"playerctld":     {properties: spotify},
		"hung":           {properties: spotify, hang: t.Context().Done()},
		"mpv.instance42": {properties: playing(map[string]any{"xesam:title": 7, "xesam:artist": "Solo"})},
		"odd":            {properties: playing("no map")},
		"paused":         {properties: map[string]any{"PlaybackStatus": "Paused"}},
	} {
		conn := connect()
		testenv.Must(t, conn.Export(p, "/org/mpris/MediaPlayer2", "org.freedesktop.DBus.Properties"))
		_, err := conn.RequestName(prefix+"."+name, 0)
		testenv.Must(t, err)
	}
	got, err := Playing(t.Context(), connect())
	if want := []Track{{"mpv", "", "Solo"}, {Player: "odd"}, {"Spotify", "So What", "Miles, Trane"}}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}
