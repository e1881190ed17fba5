package e2e

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"otomo/internal/api"
	"otomo/internal/testenv"
	"otomo/test/product"
)

// homeStays returns a check that the home, apart from Otomo's folders, is again as it is now.
func (w *world) homeStays(t *testing.T) func() {
	tree := func() map[string]string {
		files := testenv.Tree(t, w.bin.Home)
		maps.DeleteFunc(files, func(path, _ string) bool {
			return slices.ContainsFunc(w.Dirs.Own(), func(own string) bool { return strings.HasPrefix(path, own) })
		})
		return files
	}
	before := tree()
	return func() {
		t.Helper()
		if after := tree(); !maps.Equal(before, after) {
			t.Fatalf("before: %.200q\nafter:  %.200q", before, after)
		}
	}
}

func withBindings(bin *testenv.Bin) {
	bin.Env = append(bin.Env, "OMARCHY_PATH="+bin.Home+"/omarchy")
	bin.Write(".config/hypr/bindings.lua", `o.bind("SUPER + ALT + X", "Kill", "x")`)
}

func TestHotkeysAndThePathInstallAndUninstallWithNoDaemon(t *testing.T) {
	w := newWorld(t, withBindings)
	check := w.homeStays(t)
	contains(t, w.OK("install", "hotkeys", "--dry-run"), "Would change 1 file")
	check()
	contains(t, w.OK("install", "hotkeys"), "update  ~/.config/hypr/bindings.lua", "New chat: SUPER + ALT + N", "SUPER + ALT + X is taken by Kill")
	contains(t, w.OK("install", "hotkeys"), "Nothing to change")
	contains(t, w.OK("install", "hotkeys", "--force"), "backup: ~/.local/share/otomo/backups/")
	contains(t, w.OK("install", "path"), "~/.local/bin is not on your PATH")
	if target, _ := os.Readlink(w.bin.Home + "/.local/bin/otomo"); target != w.Binary {
		t.Errorf("the link leads to %q", target)
	}
	w.OK("uninstall", "hotkeys")
	w.OK("uninstall", "path")
	check()
	if exists(w.Dirs.Socket()) {
		t.Error("a daemon was started")
	}
}

func TestLinkedBindingsAreInstalledAtTheirRealFolder(t *testing.T) {
	w := newWorld(t, func(bin *testenv.Bin) {
		bin.Write(".config/hypr/hyprland.lua", "")
		testenv.Must(t, os.Symlink(bin.Write("dotfiles/bindings.lua", "-- mine\n"), bin.Home+"/.config/hypr/bindings.lua"))
	})
	defer w.homeStays(t)()
	contains(t, w.Fails("see what was skipped", "install", "hotkeys").Stdout, "link to ~/dotfiles/bindings.lua", "-- BEGIN OTOMO\no.bind(")
	contains(t, w.OK("install", "hotkeys", "--target", "dotfiles"), "Changed 1 file")
	contains(t, w.OK("install", "hotkeys", "--dry-run", "--target", "dotfiles"), "Nothing to change")
	w.OK("uninstall", "hotkeys")
}

func TestInstallExplainsWhatItCannotDo(t *testing.T) {
	w := newWorld(t)
	defer w.homeStays(t)()
	w.Fails("browser, hotkeys, kit, path", "install")
	w.Fails("the choices are browser, hotkeys, kit, path", "install", "everything")
	w.Fails(`did you mean "hotkeys"`, "install", "hotkey")
	w.Fails("hotkeys need Omarchy 4", "install", "hotkeys")
	w.Fails("found no coding agent", "install", "kit")
	w.Fails(`did you mean "claude"`, "install", "kit", "cluade")
	w.Fails("no profile named", "install", "kit", "--profile", "../up")
	w.Fails("--profile is for omp", "install", "kit", "codex", "--profile", "work")
	w.Fails("--yes goes ahead", "install", "kit", "codex")
	w.Fails("--yes goes ahead", "install", "kit", "codex", "--target", "~")
}

func TestThePanelReportsAndChangesTheInstalls(t *testing.T) {
	w := newWorld(t, withBindings)
	defer w.homeStays(t)()
	client := w.Connect(api.Panel, func(api.Event) {})
	for _, remove := range []bool{false, true} {
		for _, what := range []string{"hotkeys", "path"} {
			_, err := api.Install.Call(t.Context(), client, api.InstallRequest{What: what, Remove: remove})
			testenv.Must(t, err)
		}
		state, err := api.GetInstalled.Call(t.Context(), client, api.None{})
		if err != nil || state.HotkeysInstalled == remove || (state.Command == "") != remove {
			t.Errorf("remove is %v, and got %+v (%v)", remove, state, err)
		}
		if !remove {
			contains(t, w.Pipe("", "doctor").Stdout, "is taken by Kill", ".local/bin/otomo")
		}
	}
}

func TestTheKitAsksThenMergesAndUninstallsExactly(t *testing.T) {
	const settings = `{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"other hook claude"}]}]},"disableAllHooks":true}`
	w := newWorld(t, func(bin *testenv.Bin) {
		bin.Write(".claude/settings.json", settings)
		bin.Write("work-codex/AGENTS.md", "# Mine")
		bin.Write(".omp/profiles/old/agent/agent.db", "")
		bin.Script("pi", "echo downloaded >$HOME/ran")
		bin.Env = append(bin.Env, "CODEX_HOME="+bin.Home+"/work-codex")
	})
	check := w.homeStays(t)
	answer := func(keys string) int {
		term := w.Terminal("install", "kit")
		term.Expect("update  ~/.claude/settings.json")
		term.Expect("Claude Code, Codex, omp, Pi? [y/N]")
		term.Type(keys)
		return term.Wait()
	}
	answer("\n")
	w.OK("install", "kit", "--dry-run")
	check()
	if status := answer("y\n"); status != 0 {
		t.Fatalf("status %d", status)
	}
	contains(t, read(t, w.bin.Home+"/.claude/settings.json"), "other hook claude", w.Binary+" hook claude")
	contains(t, read(t, w.bin.Home+"/work-codex/AGENTS.md"), "# Mine\n\n<!-- BEGIN OTOMO -->")
	contains(t, read(t, w.bin.Home+"/.omp/profiles/old/agent/extensions/otomo.js"), w.Binary)
	contains(t, w.OK("install", "kit"), "Nothing to change", "disableAllHooks")

	contains(t, w.Pipe("", "doctor").Stdout, "up to date for Claude Code, Codex, Pi, omp")
	testenv.Must(t, os.Remove(w.bin.Home+"/.pi/agent/extensions/otomo.js"))
	contains(t, w.Pipe("", "doctor").Stdout, "out of date for Pi")

	contains(t, w.OK("install", "kit", "--profile", "new", "--yes"), "omp --profile new")
	w.OK("uninstall", "kit", "--yes")
	check()
}

func TestATargetIsNotLiveSoNothingIsAsked(t *testing.T) {
	w := newWorld(t)
	defer w.homeStays(t)()
	for target, want := range map[string][]string{
		"home": {".claude/settings.json", ".codex/hooks.json", ".omp/agent/rules", ".pi/agent/AGENTS.md", ".config/opencode/plugins/otomo.js"},
		".omp": {"agent/extensions/otomo.js"},
	} {
		target = filepath.Join(w.bin.Runtime, "it's here", target)
		if !product.JSON[api.InstallResult](w.Otomo, "install", "kit", "--target", target).Applied {
			t.Error("not applied")
		}
		for _, path := range want {
			if !exists(filepath.Join(target, path)) {
				t.Errorf("%s lacks %s", target, path)
			}
		}
		if w.OK("uninstall", "kit", "--target", target); exists(filepath.Dir(target)) {
			t.Errorf("%s is left", target)
		}
	}
}

func TestADotfileManagersLinksAreNotWrittenThrough(t *testing.T) {
	w := newWorld(t, func(bin *testenv.Bin) {
		bin.Write(".claude/CLAUDE.md", "mine")
		bin.Write(".codex/config.toml", "")
		testenv.Must(t, os.Symlink(bin.Write("dotfiles/claude/settings.json", "{}\n"), bin.Home+"/.claude/settings.json"))
		testenv.Must(t, os.Symlink("../.claude/CLAUDE.md", bin.Home+"/.codex/AGENTS.md"))
	})
	defer w.homeStays(t)()
	result := w.Fails("see what was skipped", "install", "kit", "claude", "codex", "opencode", "--yes", "--force")
	contains(t, result.Stdout, "skip    ~/.claude/settings.json", "link to ~/dotfiles/claude/settings.json", `"PreToolUse"`,
		"~/.codex/skills/otomo/SKILL.md", "~/.config/opencode/skills/otomo/SKILL.md", "open /hooks in Codex")

	w.OK("install", "kit", "claude", "--target", "~/dotfiles/claude")
	var settings struct{ Hooks map[string]any }
	if err := json.Unmarshal([]byte(read(t, w.bin.Home+"/.claude/settings.json")), &settings); err != nil || settings.Hooks["Stop"] == nil {
		t.Errorf("got %v (%v)", settings, err)
	}
	w.OK("uninstall", "kit", "--yes")
}

func TestOneCommandRemovesEverythingAndTheDataOnlyWhenAsked(t *testing.T) {
	w := newWorld(t, withBindings, func(bin *testenv.Bin) {
		bin.Link("mv")
		bin.Write(".config/omarchy/plugins/.otomo.assistant.bak.1/mine.qml", "")
		bin.Write(".claude/settings.json", "{}\n")
		bin.Write(".config/chromium/Local State", "{}")
		bin.Write(".config/chromium-flags.conf", "--mine\n")
		bin.Write(".config/omarchy/plugins/other/manifest.json", "{}")
		bin.Write(".local/lib/other", "")
		bin.Script("omarchy", `[ "$*" = "plugin remove otomo.assistant --yes" ] && cd "$HOME/.config/omarchy/plugins" && mv "$3" ".$3.bak.2"`)
	})
	check := w.homeStays(t)
	w.bin.Write(".config/omarchy/plugins/otomo.assistant/manifest.json", "{}")
	w.bin.Write(".local/lib/otomo/otomo", "")
	for _, what := range [][]string{{"hotkeys"}, {"path"}, {"browser"}, {"kit", "--yes"}} {
		w.OK(append([]string{"install"}, what...)...)
	}
	w.OK("memory", "add", "mine to keep")

	contains(t, w.Fails("--yes", "uninstall", "all").Stderr, "~/.claude/settings.json", "~/.local/lib/otomo/", "~/.config/omarchy/plugins/otomo.assistant/")
	contains(t, w.OK("uninstall", "all", "--yes"), "Your settings and data stay")
	check()
	if w.Pipe("", "status").Status == 0 {
		t.Error("the daemon still runs")
	}
	w.Fails("--yes", "uninstall", "all", "--data")
	contains(t, w.OK("memory", "list"), "mine to keep")

	w.OK("uninstall", "all", "--data", "--yes")
	for _, dir := range []string{w.Dirs.Config, w.Dirs.Data, w.Dirs.State} {
		if exists(dir) {
			t.Errorf("%s is still there", dir)
		}
	}
}
