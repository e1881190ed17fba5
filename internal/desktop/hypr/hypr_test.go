package hypr_test

import (
	"context"
	"encoding/json"
	"errors"
	"image"
	"os"
	"testing"
	"time"

	"otomo/internal/desktop/hypr"
	"otomo/internal/desktop/hypr/hyprtest"
	"otomo/internal/testenv"
)

func start(t *testing.T) (*hypr.Client, *hyprtest.Server) {
	t.Helper()
	bin := testenv.NewBin(t)
	return hypr.New(bin.Runner().Getenv), hyprtest.Start(bin)
}

func recorded[T any](t *testing.T, name string) (value T) {
	t.Helper()
	reply, err := os.ReadFile("testdata/" + name + ".json")
	testenv.Must(t, err)
	testenv.Must(t, json.Unmarshal(reply, &value))
	return value
}

func TestRecordedRepliesDecode(t *testing.T) {
	w, m := recorded[[]hypr.Window](t, "clients")[1], recorded[[]hypr.Monitor](t, "monitors")[0]
	if w.Title != `notes, draft "2" — café` || w.Rect() != image.Rect(100, 120, 700, 520) || w.PID != 1691 || !w.Floating || !w.Mapped || !*w.Visible {
		t.Errorf("got %+v", w)
	}
	if m.Rect() != image.Rect(0, 0, 1280, 800) || !m.Shows(w.Workspace) || !m.Focused {
		t.Errorf("got %+v", m)
	}
	if s := recorded[[]hypr.Workspace](t, "workspaces")[0]; !s.Is(w.Workspace) || s.Monitor != m.Name || s.Windows != 2 {
		t.Errorf("got %+v", s)
	}
}

func TestWorkspacesWithNullIDsStayApart(t *testing.T) {
	var s []hypr.Space
	testenv.Must(t, json.Unmarshal([]byte(`[{"id":null,"name":"special:a"},{"id":null,"name":"special:b"},{"id":null,"name":""},{"id":-98,"name":"special:a"}]`), &s))
	if s[0].Is(s[1]) || s[0].Is(s[2]) || !s[0].Is(s[3]) {
		t.Errorf("confused among %v", s)
	}
}

func TestBadAddressesAndRefusalsAreErrors(t *testing.T) {
	client, _ := start(t)
	for _, address := range []string{"", "0x", "b1", `0xb1"`, "0x_1", "0x+1"} {
		if client.Do(t.Context(), hypr.Close(address)) == nil {
			t.Errorf("%q was sent", address)
		}
	}
	if client.Do(t.Context(), hypr.Focus("0xdead")) == nil {
		t.Error("a warning passed for success")
	}
}

func TestUntil(t *testing.T) {
	client, server := start(t)
	asked := 0
	if ok, err := client.Until(t.Context(), time.Hour, func() (bool, error) {
		asked++
		server.Edit(func(*hyprtest.State) {})
		return asked == 5, nil
	}); !ok || err != nil {
		t.Errorf("on events: %t, %v", ok, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := client.Until(ctx, time.Hour, func() (bool, error) { cancel(); return false, nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("when cancelled: %v", err)
	}
	if _, err := client.Until(t.Context(), time.Hour, func() (bool, error) { server.HangUp(); return false, nil }); !errors.Is(err, hypr.ErrAbsent) {
		t.Errorf("when Hyprland exits: %v", err)
	}
}

func TestAStaleSignatureIsAbsence(t *testing.T) {
	bin := testenv.NewBin(t)
	bin.Env = append(bin.Env, "HYPRLAND_INSTANCE_SIGNATURE=old")
	if _, err := hypr.New(bin.Runner().Getenv).Locked(t.Context()); !errors.Is(err, hypr.ErrAbsent) {
		t.Errorf("got %v", err)
	}
}

func TestARoundedScaleStillGivesTheMonitorsTrueArea(t *testing.T) {
	for m, want := range map[hypr.Monitor]image.Point{
		{Width: 3840, Height: 2160, Scale: 1.67}:      {2304, 1296},
		{Width: 3840, Height: 2160, Scale: 1.6666666}: {2304, 1296},
		{Width: 2560, Height: 1440, Scale: 1.33}:      {1920, 1080},
		{Width: 2256, Height: 1504, Scale: 1.57}:      {1440, 960},
		{Width: 1920, Height: 1080, Scale: 1.3}:       {1477, 831},
	} {
		if got := m.Rect().Size(); got != want {
			t.Errorf("%dx%d at %v is %v, want %v", m.Width, m.Height, m.Scale, got, want)
		}
	}
}

func FuzzNamesArriveAsText(f *testing.F) {
	f.Add("\"})]];/\\\n\x007\xff--")
	bin := testenv.NewBin(f)
	client, server := hypr.New(bin.Runner().Getenv), hyprtest.Start(bin)
	f.Fuzz(func(t *testing.T, name string) {
		testenv.Must(t, client.Do(t.Context(), hypr.Send(hyprtest.Files, hypr.Space{Name: "w" + name})))
		if got := server.Window(hyprtest.Files).Workspace.Name; got != "w"+name {
			t.Fatalf("%q arrived as %q", name, got)
		}
	})
}
