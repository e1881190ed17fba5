package omarchy_test

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"otomo/internal/desktop/omarchy"
	"otomo/internal/desktop/omarchy/omarchytest"
	"otomo/internal/sys/proc"
	"otomo/internal/testenv"
)

func install(t *testing.T) (*omarchy.Omarchy, *omarchytest.Fake, *testenv.Bin) {
	bin := testenv.NewBin(t)
	return omarchy.New(bin.Runner()), omarchytest.Install(bin), bin
}

func registryOf(t *testing.T, o *omarchy.Omarchy) *omarchy.Registry {
	t.Helper()
	r, err := o.Registry(t.Context())
	testenv.Must(t, err)
	return r
}

func TestRegistryIsCachedUntilOmarchyChanges(t *testing.T) {
	o, fake, _ := install(t)
	first := registryOf(t, o)
	if registryOf(t, o) != first {
		t.Error("an unchanged Omarchy was listed again")
	}
	fake.Add(omarchy.Command{Binary: "omarchy-new"}, "# sudo is not needed\necho try sudo")
	if c := registryOf(t, o).Binary("omarchy-new"); c == nil || c.CallsSudo {
		t.Fatalf("the added command is %+v", c)
	}
	fake.Script("omarchy-new", "true && /usr/bin/pkexec true; omarchy-pkg-add x")
	if c := registryOf(t, o).Binary("omarchy-new"); !c.CallsSudo || !c.CallsRootCommand {
		t.Errorf("the edited command is %+v", c)
	}
}

func TestRegistryExplainsAMissingOrOldOmarchy(t *testing.T) {
	bin := testenv.NewBin(t)
	o := omarchy.New(bin.Runner())
	_, err := o.Registry(t.Context())
	if _, missing := errors.AsType[*proc.MissingError](err); !missing {
		t.Errorf("without Omarchy: %v", err)
	}
	bin.Script("omarchy", "echo usage")
	if _, err := o.Registry(t.Context()); err == nil || !strings.Contains(err.Error(), "Omarchy 4") {
		t.Errorf("with an old Omarchy: %v", err)
	}
}

// describe words a call as the stubs of the real router's test print it.
func describe(call omarchy.Call) string {
	switch {
	case call.Help || call.Incomplete:
		return "usage"
	case call.Command == nil:
		return "unknown"
	}
	return strings.Join(append([]string{call.Command.Binary}, call.Args...), "|")
}

func TestResolve(t *testing.T) {
	o, _, _ := install(t)
	r := registryOf(t, o)
	for words, want := range map[string]string{
		"theme|set|nord":       "omarchy-theme-set|nord",
		"theme-set|nord":       "omarchy-theme-set|nord",
		"|theme|set|nord":      "omarchy-theme-set|nord",
		"theme set|nord":       "omarchy-theme-set|nord",
		"reboot":               "omarchy-system-reboot",
		"toggle|hybrid|gpu":    "omarchy-toggle-hybrid-gpu",
		"toggle|hybrid-gpu":    "omarchy-toggle-hybrid-gpu",
		"toggle|hybrid gpu":    "omarchy-toggle|hybrid gpu",
		"reboot|--help":        "usage",
		"reboot|now|--help":    "omarchy-system-reboot|now|--help",
		"theme|set":            "usage",
		"theme":                "usage",
		"toggle|bar":           "omarchy-toggle-bar",
		"theme|../omarchy-osd": "unknown",
		"Theme|list":           "unknown",
	} {
		if got := describe(r.Resolve(strings.Split(words, "|"))); got != want {
			t.Errorf("%q resolves to %q, want %q", words, got, want)
		}
	}
}

func TestSearchStemsAndForgives(t *testing.T) {
	o, _, _ := install(t)
	r := registryOf(t, o)
	for query, want := range map[string]string{
		"make the screen warmer": "omarchy toggle nightlight",
		"night light":            "omarchy toggle nightlight",
		"nihgtlight":             "omarchy toggle nightlight",
		"rebooting":              "omarchy system reboot",
		"brigh":                  "omarchy brightness display",
		"louder":                 "omarchy audio output volume",
		"OMARCHY-TOGGLE":         "omarchy toggle",
	} {
		if found := r.Search(query, 1, false); len(found) != 1 || found[0].Route != want {
			t.Errorf("%q finds %+v, want %s", query, found, want)
		}
	}
	if found := r.Search("xylophone é 日本語", 5, false); found != nil {
		t.Errorf("nonsense finds %+v", found[0])
	}
	if found := r.Search("", 1000, true); len(found) != len(r.Commands) {
		t.Errorf("an empty query finds %d of %d", len(found), len(r.Commands))
	}
}

func TestThemesAreLightAsOmarchyDecides(t *testing.T) {
	o, _, bin := install(t)
	bin.Write(".config/omarchy/themes/by-colour/colors.toml", "\uFEFFbackground = \"#FAFAFA\" # paper\r\n")
	bin.Write(".config/omarchy/themes/by-marker/light.mode", "")
	bin.Write(".config/omarchy/themes/white/colors.toml", "mode='dark'")
	bin.Write(".config/omarchy/themes/notes.txt", "")
	testenv.Must(t, os.Symlink("gone", filepath.Join(bin.Home, ".config/omarchy/themes/broken")))
	themes, err := o.Themes()
	testenv.Must(t, err)
	want := []omarchy.Theme{
		{Name: "by-colour", Title: "By Colour", Light: true},
		{Name: "by-marker", Title: "By Marker", Light: true},
		{Name: "catppuccin-latte", Title: "Catppuccin Latte", Light: true},
		{Name: "nord", Title: "Nord"},
		{Name: "tokyo-night", Title: "Tokyo Night", Current: true},
		{Name: "white", Title: "White"},
	}
	if !slices.Equal(themes, want) {
		t.Errorf("got %+v", themes)
	}
}

func TestTargetsAreParsedAndCached(t *testing.T) {
	o, fake, _ := install(t)
	fake.Script("qs", `printf 'target b\n  property p: int\n  function f(x: string, y: int): void\n  signal s(v: int)\ntarget a\n'`)
	want := []omarchy.Target{{Name: "a", Methods: []omarchy.Method{}}, {Name: "b", Methods: []omarchy.Method{{
		Name: "f", Signature: "f(x: string, y: int): void", Returns: "void",
		Params: []omarchy.Param{{Name: "x", Type: "string"}, {Name: "y", Type: "int"}},
	}}}}
	for range 2 {
		if got, err := o.Targets(t.Context(), false); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
		fake.Script("qs", "echo No running instances")
	}
	if _, err := o.Targets(t.Context(), true); err == nil {
		t.Error("a refresh did not notice that the shell is gone")
	}
}

func TestCallKeepsBracketsWhole(t *testing.T) {
	o, fake, _ := install(t)
	_, err := o.Call(t.Context(), "osd", "show", "[1,2]")
	if err != nil || !slices.Contains(fake.Started(), "omarchy-shell osd show [1,2] ") {
		t.Errorf("a JSON array: %v, %q", err, fake.Started())
	}
	if _, err := o.Call(t.Context(), "shell", "[call,omarchy.menu]"); err == nil || fake.Ran("omarchy-shell shell") {
		t.Errorf("a list that would be split: %v", err)
	}
}

func TestCallNamesWhatTheShellSaysInsteadOfAnAnswer(t *testing.T) {
	o, fake, _ := install(t)
	for script, want := range map[string]string{
		"echo omarchy-shell is not ready >&2; exit 1":      "still starting",
		"echo Target not found. >&2; exit 1":               "no such target",
		"echo omarchy-shell is not responding >&2; exit 1": "omarchy restart shell",
		"echo Unable to parse argument 1 as int.":          "did nothing",
	} {
		fake.Script(omarchy.ShellBinary, script)
		if answer, err := o.Call(t.Context(), "media", "status"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %q, %v", script, answer, err)
		}
	}
}

func TestLocked(t *testing.T) {
	o, fake, _ := install(t)
	before := o.Locked(t.Context())
	fake.Set("locked", "true")
	if before || !o.Locked(t.Context()) {
		t.Error("Locked does not follow the shell")
	}
}

func TestSettingsReadWhatProgramsPrint(t *testing.T) {
	o, fake, _ := install(t)
	for _, tc := range []struct{ setting, program, prints, want string }{
		{"volume", "wpctl", "Volume: 0.29 [MUTED]", "29%"},
		{"volume", "wpctl", "Volume: 1.50", "150%"},
		{"text_size", "omarchy-display-text-size", "text size: 12 (default) px", "default"},
		{"text_size", "omarchy-display-text-size", "text size: 14 px", "14"},
		{"keyboard_light", "brightnessctl", "kbd_backlight,leds,1,50%,2", "50%"},
		{"screens", "hyprctl", `[{"dpmsStatus":false},{"dpmsStatus":true}]`, "on"},
		{"nightlight", "omarchy-toggle-nightlight", `{"enabled":false,"temperature":null}`, "off"},
	} {
		fake.Script(tc.program, "echo '"+tc.prints+"'")
		if got, err := o.Setting(tc.setting).Read(t.Context()); got != tc.want || err != nil {
			t.Errorf("%s from %q is %q, %v", tc.setting, tc.prints, got, err)
		}
		fake.Script(tc.program, "echo nonsense")
		if got, err := o.Setting(tc.setting).Read(t.Context()); err == nil {
			t.Errorf("%s from nonsense is %q", tc.setting, got)
		}
	}
}
