package hotkeys

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"otomo/internal/desktop/hypr"
	"otomo/internal/desktop/hypr/hyprtest"
	"otomo/internal/sys/ledger"
	"otomo/internal/testenv"
)

const bindings = ".config/hypr/bindings.lua"

func setUp(t *testing.T, lua string) (*testenv.Bin, *Hotkeys) {
	bin := testenv.NewBin(t)
	bin.Env = append(bin.Env, "OMARCHY_PATH="+bin.Home+"/omarchy")
	bin.Write(bindings, lua)
	return bin, New(ledger.New(bin.Runtime), bin.Home, bin.Runner().Getenv)
}

// run applies a plan, and returns the states of the first three keys, and the file.
func run(t *testing.T, h *Hotkeys, opts ledger.Options) (states, lua string, err error) {
	t.Helper()
	plan, keys, err := h.Plan(t.Context(), opts)
	testenv.Must(t, err)
	err = h.Apply(t.Context(), plan, keys)
	for _, key := range keys[:min(3, len(keys))] {
		states += fmt.Sprintf("%s(%s)", key.State, key.TakenBy)
	}
	source, _ := os.ReadFile(h.Dir + "/" + file)
	return states, string(source), err
}

func TestWithoutHyprlandTheFilesSayWhatIsFree(t *testing.T) {
	for _, c := range []struct{ lua, omarchy, want string }{
		{lua: `o.bind("SUPER + ALT + N", "Notes", "x")`, want: "taken(Notes)"},
		{lua: "hl.bind(\r\n  'alt+super+n', f)\r\n", want: "taken(another binding)"},
		{lua: `o.bind("SUPER + ALT + code:57", "Code", "x")`, want: "taken(Code)"},
		{lua: `o.bind("F1", "a", "x --flag") o.bind("SUPER + ALT + N", "Late", "x")`, want: "taken(Late)"},
		{omarchy: `o.bind("SUPER + ALT + N", "Default", "x")`, want: "taken(Default)"},
		{omarchy: `o.bind("SUPER + ALT + N", "Default", "x")`, lua: `hl.unbind("SUPER + ALT + N")`, want: "bound()"},
		{lua: `-- o.bind("SUPER + ALT + N", "Off", "x")`, want: "bound()"},
		{lua: "--[[\no.bind(\"SUPER + ALT + N\", \"Off\", \"x\")\n]]", want: "bound()"},
		{lua: `o.bind("SUPER + SHIFT + ALT + N", "Other", "x")`, want: "bound()"},
		{lua: `o.bind("F9", "Mine", "omarchy-shell otomo.assistant newChat")`, want: "custom()"},
	} {
		bin, h := setUp(t, c.lua)
		bin.Write("omarchy/default/hypr/bindings/apps.lua", c.omarchy)
		states, lua, err := run(t, h, ledger.Options{})
		if err != nil || states != c.want+"bound()bound()" || strings.Contains(lua, defaults[0].line()) != (c.want == "bound()") {
			t.Errorf("%q: got %s (%v):\n%s", c.lua, states, err, lua)
		}
		if _, lua, _ = run(t, h, ledger.Options{Remove: true}); lua != c.lua {
			t.Errorf("%q came back as %q", c.lua, lua)
		}
	}
}

func TestChordsThatShareAKeyAreTakenOneByOne(t *testing.T) {
	_, h := setUp(t, `o.bind("SUPER + ALT + code:38", "Mine", "x")`)
	_, lua, err := run(t, h, ledger.Options{})
	if err != nil || strings.Contains(lua, "voiceToggle") || !strings.Contains(lua, "newVoiceChat") {
		t.Errorf("got %v:\n%s", err, lua)
	}
}

func TestThePluginHasEveryHotkeysMethod(t *testing.T) {
	service, err := os.ReadFile("../../../qml/Service.qml")
	testenv.Must(t, err)
	for _, hot := range defaults {
		if !strings.Contains(string(service), "function "+hot.method+"()") {
			t.Errorf("%s calls %s, which the plugin lacks", hot.chord, hot.method)
		}
	}
}

func TestTheLiveListSaysWhatIsFree(t *testing.T) {
	bin, h := setUp(t, `if false then o.bind("SUPER + ALT + N", "Never", "x") end`)
	hyprtest.Start(bin).Edit(func(s *hyprtest.State) {
		s.Binds = []hypr.Bind{{Mods: 72, Key: "x", Description: "Live"}, {Mods: 72, Key: "D", Submap: "resize"}}
	})
	if states, _, err := run(t, h, ledger.Options{}); err != nil || states != "bound()taken(Live)bound()" {
		t.Errorf("got %s (%v)", states, err)
	}
}

func TestForceUnbindsEachSpellingAndARerunKeepsThat(t *testing.T) {
	_, h := setUp(t, `o.bind("ALT + SUPER + d", "Mine", "x")`+"\n")
	states, forced, err := run(t, h, ledger.Options{Force: true})
	if err != nil || states != "bound()bound()bound()" || !strings.Contains(forced, `hl.unbind("ALT + SUPER + d"); o.bind("SUPER + ALT + D"`) {
		t.Fatalf("got %s (%v):\n%s", states, err, forced)
	}
	for _, opts := range []ledger.Options{{}, {Force: true}} {
		if _, again, _ := run(t, h, opts); again != forced {
			t.Errorf("a run with %+v changed it to:\n%s", opts, again)
		}
	}
}

func TestARerunAddsWhatIsMissingAndKeepsTheUsersChanges(t *testing.T) {
	bin, h := setUp(t, "")
	_, lua, _ := run(t, h, ledger.Options{})
	want := strings.NewReplacer("SUPER + ALT + N", "SUPER + N", defaults[1].line(), "-- "+defaults[1].line()).Replace(lua)
	bin.Write(bindings, strings.Replace(want, defaults[len(defaults)-1].line()+"\n", "", 1))
	if states, lua, err := run(t, h, ledger.Options{}); err != nil || states != "custom()custom()bound()" || lua != want {
		t.Errorf("got %s (%v):\n%s", states, err, lua)
	}
}

func TestOnlyANewConfigErrorTakesTheChangeBack(t *testing.T) {
	for _, refuses := range []bool{false, true} {
		bin, h := setUp(t, "return true\n")
		hyprtest.Start(bin).Before(func(_ string, s *hyprtest.State) {
			s.ConfigErrors = []string{"an old error"}
			if lua, _ := os.ReadFile(h.Dir + "/" + file); refuses && strings.Contains(string(lua), "OTOMO") {
				s.ConfigErrors = append(s.ConfigErrors, "<eof> expected")
			}
		})
		_, lua, err := run(t, h, ledger.Options{})
		if (lua == "return true\n") != refuses || (err != nil && strings.Contains(err.Error(), "<eof> expected")) != refuses {
			t.Errorf("refuses is %v, and got %v:\n%s", refuses, err, lua)
		}
	}
}
