package commands_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"otomo/internal/api"
	"otomo/internal/desktop/apps"
	"otomo/internal/desktop/hypr"
	"otomo/internal/desktop/hypr/hyprtest"
	"otomo/internal/desktop/omarchy"
	"otomo/internal/desktop/omarchy/omarchytest"
	"otomo/internal/testenv"
	"otomo/internal/tools"
	"otomo/internal/tools/commands"
	"otomo/internal/tools/toolstest"
	"otomo/internal/tools/windows"
)

type desk struct {
	*toolstest.Bench
	fake     *omarchytest.Fake
	hypr     *hyprtest.Server
	placing  *windows.Desk
	commands *commands.Commands
}

func newDesk(t *testing.T) *desk {
	t.Parallel()
	b := toolstest.New(t)
	placing := windows.NewDesk(b.Box, hypr.New(b.Box.Runner.Getenv), apps.New(b.Box.Runner))
	d := &desk{b, omarchytest.Install(b.Bin), hyprtest.Start(b.Bin), placing, commands.Register(b.Box, omarchy.New(b.Box.Runner), placing)}
	d.commands.AwaitLaunchers()
	d.hypr.Edit(func(s *hyprtest.State) { s.Monitors = append(s.Monitors, hypr.Monitor{ID: 1, Name: "DP-2", Scale: 1}) })
	return d
}

// do makes a call written as `theme {"action":"list"}`, or as a route, in a turn of its own.
func (d *desk) do(call string) toolstest.Reply {
	d.NextTurn()
	if strings.HasPrefix(call, "omarchy") {
		return d.Call("omarchy_run", map[string]any{"route": call})
	}
	name, args, _ := strings.Cut(call, " ")
	return d.Call("omarchy_"+name, args)
}

// state is all that the fake remembers.
func (d *desk) state() map[string]string {
	state := map[string]string{"theme": d.fake.Theme()}
	for _, name := range []string{"volume", "mute", "mic_mute", "output", "brightness", "playing", "dnd", "temperature", "font", "reminders"} {
		state[name] = d.fake.Get(name)
	}
	dir := filepath.Join(d.Home, ".local/state/omarchy")
	state["wallpaper"], _ = os.Readlink(dir + "/current/background")
	for _, pattern := range []string{"/*/*", "/*/*/*"} {
		files, _ := filepath.Glob(dir + pattern)
		state["flags"] += fmt.Sprint(files)
	}
	return state
}

func TestChangesRunUnaskedAndAreUndone(t *testing.T) {
	d := newDesk(t)
	d.Write("Pictures/sea.png", "")
	for call, want := range map[string]string{
		`theme {"action":"set","name":" catppuccin  LATTE"}`:      `"theme":"catppuccin-latte"`,
		`omarchy theme set Catppuccin Latte`:                      `"theme":"catppuccin-latte"`,
		`theme {"action":"set","name":"Tokyo Night"}`:             `1.png"`,
		`background {"action":"next"}`:                            `1.png"`,
		`background {"action":"set","path":"~/Pictures/sea.png"}`: `sea.png"`,
		`audio {"level":"40"}`:                                    `"volume":"40%"`,
		`audio {"level":0}`:                                       `"volume":"0%"`,
		`audio {"level":"+80%"}`:                                  `"volume":"100%"`,
		`omarchy-audio-output-volume lower`:                       `"volume":"45%"`,
		`audio {"action":"mute"}`:                                 `"mute":"on"`,
		`audio {"action":"mic_mute","level":"on"}`:                `"mic_mute":"on"`,
		`audio {"action":"switch_output"}`:                        `"output":"headphones"`,
		`brightness {"value":"-10"}`:                              `"brightness":"60%"`,
		`brightness {"value":"30%","monitor":"edp-1"}`:            `"brightness":"30%"`,
		`media {"action":"playPause"}`:                            `"playing":"off"`,
		`toggle {"feature":"bar","state":"off"}`:                  `"bar":"off"`,
		`toggle {"feature":"nightlight","state":"on"}`:            `"nightlight":"on"`,
		`omarchy toggle nightlight on`:                            `"nightlight":"on"`,
		`run {"route":"toggle nightlight","args":[""]}`:           `"nightlight":"on"`,
		`omarchy brightness display 50`:                           `"brightness":"50%"`,
		`omarchy reminder 1h30m tea`:                              `"command":"omarchy reminder 90 tea"`,
		`omarchy toggle nightlight`:                               `"nightlight":"on"`,
		`toggle {"feature":"do_not_disturb","state":"on"}`:        `"do_not_disturb":"on"`,
		`omarchy shell -q notifications setDnd on`:                `"do_not_disturb":"on"`,
		`toggle {"feature":"screensaver"}`:                        `"screensaver":"off"`,
		`toggle {"feature":"touchpad","state":"off"}`:             `"touchpad":"off"`,
		`audio {"level":"up"}`:                                    `"volume":"55%"`,
		`omarchy reminder 05 call Bob's mum <3`:                   `"reminder_at":"12:30"`,
	} {
		before := d.state()
		r := d.do(call)
		if r.Problem != "" || !strings.Contains(string(r.JSON), want) || maps.Equal(d.state(), before) || d.Caller.Exposed.Load() {
			t.Errorf("%s gave %s, want %s", call, r.JSON, want)
		}
		if u := d.Undo(); u.Problem != "" || !maps.Equal(d.state(), before) {
			t.Fatalf("undoing %s gave %s and left %v, want %v", call, u.JSON, d.state(), before)
		}
	}
}

func TestBrightnessGoesBackOnlyOnItsOwnMonitor(t *testing.T) {
	d := newDesk(t)
	d.do(`brightness {"value":"30%"}`)
	d.Script("omarchy-hyprland-monitor-focused", "echo DP-2")
	u := d.Undo()
	if !strings.Contains(string(u.JSON), "brightness of eDP-1") || d.fake.Get("brightness") != "30" {
		t.Errorf("%s, at %s", u.JSON, d.fake.Get("brightness"))
	}
	d.Script("omarchy-hyprland-monitor-focused", "echo eDP-1")
	if u = d.Call("undo", fmt.Sprintf(`{"turn":%q}`, u.Fields["turn"])); d.fake.Get("brightness") != "70" {
		t.Errorf("%s, at %s", u.JSON, d.fake.Get("brightness"))
	}
}

func TestReplies(t *testing.T) {
	d := newDesk(t)
	d.Write("notes.md", "")
	for call, want := range map[string]string{
		`theme {"action":"list"}`:                             `"light":["Catppuccin Latte","White"]`,
		`audio {"action":"volume"}`:                           `"volume":"50%"`,
		`launch {"what":"browser","target":"localhost:3000"}`: `"target":"http://localhost:3000"`,
		`audio {"action":"status"}`:                           `"volume":"50%"`,
		`audio {"action":"mute","level":"off"}`:               `"mute":"off"`,
		`toggle {"feature":"bar","state":"on"}`:               `"bar":"on"`,
		`media {}`:                                            `{"untrusted":`,
		`system_status {}`:                                    `"battery":null,"cpu_and_memory":{"cpu":"7%"`,
		`shell_targets {"target":"lock"}`:                     `"signature":"isLocked(): string"`,
		`omarchy reboot --help`:                               `"asks":true`,
		`search_commands {"query":"night light","limit":-3}`:  `"effect":"reversible"`,
		`search_commands {"query":"install"}`:                 `"tier":"blocked","runnable":false`,
		`launch {"what":"browser","target":"example.org"}`:    `"exit_code":null`,
		`launch {"what":"editor","target":"notes.md"}`:        `"target":"` + d.Home + `/notes.md"`,
		`launch {"what":"terminal"}`:                          `"detached":true`,
		`notify {"headline":"--exec","description":"<img>&"}`: "normal '\u2060--exec' '&lt;img>&amp;'",
		`osd {"message":"<img>","progress":0}`:                `-m '˂img>' -p 0`,
	} {
		if r := d.do(call); r.Problem != "" || r.Undoable || !strings.Contains(string(r.JSON), want) {
			t.Errorf("%s gave %s, want %s", call, r.JSON, want)
		}
	}
}

func TestBadNamesAreRefusedBeforeAnyCard(t *testing.T) {
	d := newDesk(t)
	d.Write("notes.md", "")
	for call, want := range map[string]string{
		`theme {"action":"set","name":"Tokoy Night"}`:         `"did_you_mean":["Tokyo Night"]`,
		`theme {"action":"set","name":"light"}`:               `"did_you_mean":["Catppuccin Latte","White"]`,
		`theme {"name":"nord"}`:                               `action set`,
		`omarchy theme set ../../nord`:                        `"unresolved":"theme"`,
		`omarchy theme set`:                                   `needs arguments`,
		`omarchy thme list`:                                   `"did_you_mean":["omarchy theme list"`,
		`omarchy font set Fira`:                               `"unresolved":"font"`,
		`background {"action":"set","path":"notes.md"}`:       `not an image`,
		`launch {"what":"editor","target":"ntoes.md"}`:        `/notes.md"]`,
		`launch {"what":"editor","target":"no/where"}`:        `"unresolved":"path"`,
		`launch {"what":"browser","target":"javascript:1"}`:   `"unresolved":"url"`,
		`brightness {"value":"5%","monitor":"DP-3"}`:          `"unresolved":"monitor"`,
		`brightness {"value":"5%","monitor":"DP-2"}`:          `focus DP-2 first`,
		`audio {"level":"101"}`:                               `"accepts"`,
		`audio {"level":"%"}`:                                 `"accepts"`,
		`osd {}`:                                              `give a message`,
		`shell_call {"target":"medai","method":"play"}`:       `"targets":[`,
		`shell_call {"target":"media","method":"paly"}`:       `"methods":[`,
		`omarchy shell notifications setDnd`:                  `takes 1 argument`,
		`omarchy shell notifications setDnd [a,b]`:            `square brackets`,
		`run {"route":"omarchy theme list","timeout_ms":1}`:   `timeout_ms must`,
		"omarchy launch terminal" + strings.Repeat(" x", 300): `at most 256`,
	} {
		if r := d.do(call); r.Problem == "" || !strings.Contains(string(r.JSON), want) || d.User.Cards() != nil {
			t.Errorf("%.80s gave %s, want %s", call, r.JSON, want)
		}
	}
}

func TestANewerOmarchyIsReadWhereItWrites(t *testing.T) {
	d := newDesk(t)
	d.fake.Script("omarchy-toggle-touchpad", "flip toggles/hypr/touchpad-disabled-name")
	d.fake.Add(omarchy.Command{Binary: "omarchy-monitor-state"}, `printf '70\neDP-1\n[{"name":"eDP-1"}]\non\n'`)
	// Behind an equalizer, the default sink stays at full volume.
	d.fake.Add(omarchy.Command{Binary: "omarchy-audio-output-sink"}, "echo alsa_output.real")
	d.fake.Script("wpctl", "echo Volume: 1.00")
	d.fake.Script("pactl", `case $1.$2 in
get-sink-volume.alsa_output.real) get volume; echo "Volume: front-left: 32768 /  $value% / -18.06 dB,   front-right: 32768 /  $value% / -18.06 dB" ;;
set-sink-volume.alsa_output.real) put volume "${3%\%}" ;;
get-sink-mute.alsa_output.real) echo Mute: no ;;
*) exit 1 ;;
esac`)
	for call, want := range map[string]string{
		`toggle {"feature":"touchpad","state":"off"}`: `"touchpad":"off"`,
		`audio {"level":"30"}`:                        `"volume":"30%"`,
	} {
		before := d.state()
		if r := d.do(call); r.Problem != "" || !strings.Contains(string(r.JSON), want) {
			t.Errorf("%s gave %s", call, r.JSON)
		}
		if r := d.Undo(); r.Problem != "" || !maps.Equal(d.state(), before) {
			t.Errorf("undoing %s gave %s, and left %v", call, r.JSON, d.state())
		}
	}
	if r := d.do(`system_status {}`); !strings.Contains(string(r.JSON), `"monitor":[{"name":"eDP-1"}]`) {
		t.Errorf("the status is %s", r.JSON)
	}
}

func TestAChangeThatDidNotHappenIsAFailure(t *testing.T) {
	d := newDesk(t)
	d.fake.Script("omarchy-audio-output-volume", "exit 0")
	if r := d.do(`audio {"level":"20"}`); !strings.Contains(r.Problem, `did not take effect: the volume setting is "50%"`) || r.Undoable {
		t.Errorf("got %s", r.JSON)
	}
}

func TestAFailureHalfwayCanBeUndone(t *testing.T) {
	d := newDesk(t)
	d.User.Answer = api.Once
	d.fake.Script("omarchy-font-set", `put font "$1"; exit 3`)
	if r := d.do("omarchy font set Iosevka"); r.Problem == "" || !r.Undoable {
		t.Fatalf("got %s", r.JSON)
	}
	if u := d.Undo(); u.Problem != "" || d.fake.Get("font") != "Fira Code" {
		t.Errorf("undo gave %s", u.JSON)
	}
}

func TestUndoCancelsOnlyItsOwnReminder(t *testing.T) {
	d := newDesk(t)
	d.do("omarchy reminder 5 tea")
	d.fake.Set("reminders", d.fake.Get("reminders")+" later.timer")
	if d.Undo(); d.fake.Get("reminders") != "later.timer" {
		t.Errorf("left %q", d.fake.Get("reminders"))
	}
}

func TestQuietFailuresAreReported(t *testing.T) {
	d := newDesk(t)
	d.Link("setsid")
	d.fake.Script("omarchy-launch-terminal", "exec setsid no-such-terminal")
	d.fake.Script("omarchy-launch-browser", "echo Failed to start transient service unit >&2")
	d.fake.Script("omarchy-reminder", "echo {}")
	for call, want := range map[string]string{
		`launch {"what":"terminal"}`:    "no-such-terminal",
		`launch {"what":"browser"}`:     "failed at once",
		`media {"action":"sourceNext"}`: "unhandled",
		`omarchy reminder 5`:            "no reminder was set",
	} {
		if r := d.do(call); !strings.Contains(r.Problem, want) {
			t.Errorf("%s gave %s", call, r.JSON)
		}
	}
}

func TestServerLimitsHold(t *testing.T) {
	d := newDesk(t)
	d.Link("sleep")
	d.fake.Add(omarchy.Command{Binary: "omarchy-chatter"}, "printf '%9999s' more")
	d.fake.Add(omarchy.Command{Binary: "omarchy-dawdle"}, "sleep 600")
	d.User.Answer = api.Once
	d.Configure("server.max_output_b = 1024")
	if r := d.do("omarchy chatter"); r.Fields["truncated"] != true || len(r.JSON) > 2000 || !d.Caller.Exposed.Load() {
		t.Errorf("got %.2000s", r.JSON)
	}
	d.Configure("server.timeout_ms = 100")
	if r := d.do("omarchy dawdle"); r.Fields["timed_out"] != true {
		t.Errorf("got %s", r.JSON)
	}
}

func TestEveryToolSaysThatOmarchyIsMissing(t *testing.T) {
	b := toolstest.New(t)
	commands.Register(b.Box, omarchy.New(b.Box.Runner), windows.NewDesk(b.Box, hypr.New(b.Box.Runner.Getenv), apps.New(b.Box.Runner)))
	args := map[string]string{
		"run": `{"route":"omarchy version"}`, "launch": `{"what":"files"}`, "toggle": `{"feature":"bar","state":"status"}`,
		"audio": `{"level":"raise"}`, "notify": `{"headline":"x"}`, "osd": `{"message":"x"}`, "shell_call": `{"target":"a","method":"b"}`,
	}
	for _, tool := range b.Box.All() {
		if name, ours := strings.CutPrefix(tool.Name, "omarchy_"); ours {
			if r := b.Call(tool.Name, args[name]); r.Fields["missing"] != "omarchy" {
				t.Errorf("%s gave %s", name, r.JSON)
			}
		}
	}
}

func TestCoreToolsFitTheirBudget(t *testing.T) {
	size := map[tools.Family]int{}
	for _, tool := range newDesk(t).Box.All() {
		schema, err := json.Marshal(tool.Schema())
		testenv.Must(t, err)
		size[tool.Family] += len(tool.Name) + len(tool.Description) + len(schema)
	}
	t.Log(size)
	if size[tools.Core] > 2300 {
		t.Errorf("the core tools take %d bytes", size[tools.Core])
	}
}
