package intake

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"otomo/internal/testenv"
)

func write(t *testing.T, home, name, content string) {
	testenv.Write(t, filepath.Join(stateDir(home), name), content)
}

func TestHistoryIsReadInEveryGeneration(t *testing.T) {
	const (
		first  = `{"id":1,"app":"raid","summary":"first","urgency":2,"timestamp":2000,"execArgv":"[\"reboot\"]"}`
		second = `{"id":2,"app":"Chromium","summary":"second","body":"<a href=\"https://web.whatsapp.com/\">x</a>\n\nhi","timestamp":3000}`
		early  = `{"app":"a","summary":"early","timestamp":1000}`
		late   = `{"app":"a","summary":"late","timestamp":9000}`
	)
	for name, files := range map[string]map[string]string{
		"one file": {"notifications.json": `{"version":2,"dnd":false,"pending":[` + second + "," + late + `],"past":[` + first + "," + second + "," + early + "]}"},
		"a file a row": {
			"notifications.json": `{"version":3,"dnd":true}`, "notifications/3000-2.json": second, "notifications/history/3000-2.json": second,
			"notifications/history/2000-1.json": first, "notifications/history/1000-1.json": early, "notifications/history/4000-3.json": `{"app":"half wri`,
		},
		"two lists": {
			"notifications/quiet.json":   `{"dnd":false}`,
			"notifications/live.json":    `[{"key":"k2","app":"Chromium","summary":"second","body":"hi","source":"web.whatsapp.com","ts":3}]`,
			"notifications/history.json": `[{"summary":"odd","ts":"soon"},{"app":"","summary":"Verification notification","body":"[redacted]","ts":4},{"key":"k1","app":"raid","summary":"first","urgency":2,"ts":2.0,"closed_ts":8}]`,
		},
	} {
		home := t.TempDir()
		for file, content := range files {
			write(t, home, file, content)
		}
		var got []string
		for _, n := range History(home, time.UnixMilli(1000), time.UnixMilli(5000)) {
			it := Classify(n)
			got = append(got, it.Source+" "+it.Title+" "+string(it.Urgency))
		}
		if want := []string{"raid first critical", "whatsapp second normal"}; !slices.Equal(got, want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestDoNotDisturbIsFollowedFromAnEmptyHome(t *testing.T) {
	for _, file := range []string{"notifications.json", "notifications/quiet.json"} {
		home, states := t.TempDir(), make(chan bool, 10)
		go func() {
			if err := WatchDND(t.Context(), home, func(on bool) { states <- on }); err != nil {
				t.Error(err)
			}
		}()
		expect := func(want bool) {
			t.Helper()
			if receive(t, states) != want {
				t.Fatalf("%s: the state is not %v", file, want)
			}
		}
		expect(false)
		write(t, home, file, `{"dnd":true}`)
		expect(true)
		write(t, home, file, ``)
		write(t, home, file, `{"dnd":true,"pending":[]}`)
		write(t, home, "new", `{"dnd":false}`)
		testenv.Must(t, os.Rename(filepath.Join(stateDir(home), "new"), filepath.Join(stateDir(home), file)))
		expect(false)
		write(t, home, file, `{"dnd":true}`)
		expect(true)
	}
}

func TestAnUpgradeLeavesNoStaleDoNotDisturb(t *testing.T) {
	home := t.TempDir()
	write(t, home, "notifications.json", `{"dnd":true}`)
	testenv.Must(t, os.Chtimes(serverDir(home)+".json", time.Time{}, time.Unix(1, 0)))
	write(t, home, "notifications/quiet.json", `{"dnd":false}`)
	if DND(home) {
		t.Error("the older file was believed")
	}
}
