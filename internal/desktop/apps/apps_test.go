package apps

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"otomo/internal/testenv"
)

const (
	user   = ".local/share/applications/"
	system = "system/applications/"
	header = "[Desktop Entry]\nType=Application\nExec=run\n"
)

func newCatalog(t testing.TB, files map[string]string) (*Catalog, *testenv.Bin) {
	t.Helper()
	bin := testenv.NewBin(t)
	bin.Env = append(bin.Env, "XDG_DATA_DIRS="+bin.Home+"/system", "XDG_CONFIG_DIRS="+bin.Home+"/etc", "XDG_CURRENT_DESKTOP=Hyprland")
	bin.Script("run", "")
	for name, content := range files {
		bin.Write(name, content)
	}
	return New(bin.Runner()), bin
}

func names(matches []Match) (all []string) {
	for _, m := range matches {
		if m.App != nil {
			m.Program = m.App.Name
		}
		all = append(all, m.Program)
	}
	return all
}

func TestWhichEntriesAreListed(t *testing.T) {
	c, bin := newCatalog(t, map[string]string{
		user + "a.desktop":         header + "Name=Mine",
		system + "a.desktop":       header + "Name=Overridden",
		user + "b.desktop":         "[Desktop Entry]\nHidden=true",
		system + "b.desktop":       header + "Name=Deleted",
		user + "c.desktop":         "\ufeff[Desktop Entry]\r\n\r\n# Name=No\r\nType = Application\r\nName = Windows\r\nExec=run\r\n[Desktop Action x]\r\nName=Action\r\n",
		user + "d.desktop":         header + "Name=Files\nName[de]=Dateien\nName[de_CH]=Dateie\nName[de_AT]=Akten",
		user + "e.desktop":         header + "Name=Helper\nNoDisplay=true",
		user + "f.desktop":         header + "Name=Removed\nTryExec=gone",
		user + "g.desktop":         header + "Name=Removed too\nExec=gone",
		user + "h.desktop":         header + "Name=KDE only\nOnlyShowIn=KDE;",
		user + "i.desktop":         header + "Name=Not here\nNotShowIn=GNOME;Hyprland;",
		user + "j.desktop":         header + "Name=Link\nType=Link",
		user + "k.desktop":         header + "Name=Open quote\nExec=run \"a",
		system + "kde/sub.desktop": header + "Name=Nested",
	})
	bin.Env = append(bin.Env, "LC_MESSAGES=de_AT.UTF-8@euro")
	index := c.Now()
	if got := names(index.Search("", 99)); !slices.Equal(got, []string{"Mine", "Windows", "Akten", "Nested"}) {
		t.Errorf("got %q", got)
	}
	for name, id := range map[string]string{"kde-sub.desktop": "kde-sub", "AKTEN": "d", "files": "d"} {
		if app := index.Lookup(name); app == nil || app.ID != id {
			t.Errorf("%q is %+v", name, app)
		}
	}
}

func TestExecLines(t *testing.T) {
	for line, want := range map[string][]string{
		`run %U --flag`:                    {"run", "A B", "--flag"},
		`run --url=%u`:                     {"run", "--url=", "A B"},
		`run -c "echo %f"`:                 {"run", "-c", "echo ", "A B"},
		`run "a b" 'c d' "" %d %F`:         {"run", "a b", "c d", "", "A B"},
		`run "\\\\ \\$ \\"" 100%% %i %c`:   {"run", `\ $ "`, "100%", "--icon", "pic", "App", "A B"},
		`run https://x.org/a%20b%c3%a9%D0`: {"run", "https://x.org/a%20b%c3%a9%D0", "A B"},
	} {
		app := App{Name: "App", icon: "pic", exec: splitExec(unescape(line))}
		if got := app.Command("A B"); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", line, got)
		}
	}
}

func TestQuotedWordsSurviveAnExecLine(t *testing.T) {
	random, pieces := rand.New(rand.NewPCG(1, 2)), []string{" ", `"`, "'", `\`, "$", "`", "%", "f", "s", "é"}
	quote := strings.NewReplacer(`\`, `\\\\`, `"`, `\\"`, "$", `\\$`, "`", "\\\\`", "%", "%%")
	for range 500 {
		var b strings.Builder
		for range random.IntN(8) {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		word := b.String()
		app := App{exec: splitExec(unescape(`run "` + quote.Replace(word) + `"`))}
		if got := app.Command(); !slices.Equal(got, []string{"run", word}) {
			t.Fatalf("%q became %q", word, got)
		}
	}
}

func TestSearchRanks(t *testing.T) {
	c, bin := newCatalog(t, map[string]string{
		user + "org.gnome.Calculator.desktop": header + "Name=Calculator\nKeywords=arithmetic;",
		user + "calc.desktop":                 header + "Name=LibreOffice Calc\nGenericName=Spreadsheet\nComment=Perform calculations",
		user + "pinta.desktop":                header + "Name=Pinta\nComment=Easily create and edit images",
		user + "imv.desktop":                  header + "Name=imv\nComment=View images",
	})
	bin.Script("btop", "")
	testenv.Must(t, os.WriteFile(bin.Dir+"/readme", nil, 0o644))
	for query, want := range map[string]string{
		"calcultaor": "Calculator", "spreadsheets": "LibreOffice Calc", "an app to edit an image": "Pinta",
		"ARITHMETIC": "Calculator", "btpo": "btop", "readme": "", "zzz": "",
	} {
		if got := strings.Join(names(c.Now().Search(query, 1)), ""); got != want {
			t.Errorf("%q found %q", query, got)
		}
	}
}

func TestRolesFollowTheUsersDefaults(t *testing.T) {
	c, bin := newCatalog(t, map[string]string{
		user + "brave.desktop":                 header + "Name=Brave\nCategories=WebBrowser;",
		user + "zen.desktop":                   header + "Name=Zen\nCategories=WebBrowser;",
		user + "foot.desktop":                  header + "Name=Foot\nCategories=TerminalEmulator;",
		user + "kitty.desktop":                 header + "Name=Kitty\nCategories=TerminalEmulator;",
		user + "thunar-settings.desktop":       header + "Name=Settings\nCategories=FileManager;",
		user + "thunar.desktop":                header + "Name=Thunar\nCategories=FileManager;",
		user + "helix.desktop":                 header + "Name=Helix\nExec=hx %F",
		".config/mimeapps.list":                "[Default Applications]\r\nx-scheme-handler/https=gone.desktop;zen.desktop;\r\n",
		system + "mimeapps.list":               "[Default Applications]\nx-scheme-handler/https=brave.desktop",
		"etc/hyprland-xdg-terminals.list":      "# first wins\nkitty.desktop:new\nfoot.desktop",
		".local/state/omarchy/defaults/editor": "hx\n",
	})
	bin.Script("hx", "")
	for name, want := range map[string]string{"Web Browser": "Zen", "terminal": "Kitty", "file manager": "Thunar", "editor": "Helix"} {
		if app := c.Now().Lookup(name); app == nil || app.Name != want {
			t.Errorf("%s is %+v", name, app)
		}
	}
}

func TestWhichWindowsAnAppOwns(t *testing.T) {
	for _, tc := range []struct {
		app        App
		own, other string
	}{
		{App{ID: "code", class: "Code-OSS", exec: []string{"code"}}, "code-oss", ""},
		{App{ID: "X", exec: []string{"omarchy-launch-webapp", "https://x.com/"}}, "chrome-x.com__-Default", "chrome-dropbox.com__-Default"},
		{App{ID: "HEY", englishName: "HEY", exec: []string{"omarchy-webapp-handler-hey"}}, "brave-app.hey.com__-Default", "chrome-they.com__-Default"},
		{App{ID: "Docker", exec: []string{"foot", "--app-id=TUI.tile", "lazydocker"}}, "TUI.tile", "foot"},
		{App{ID: "neovim", Terminal: true, exec: []string{"nvim", "%F"}}, "org.omarchy.nvim", "org.omarchy.btop"},
	} {
		if !tc.app.Owns(tc.own) || tc.app.Owns(tc.other) {
			t.Errorf("%s should own %q and not %q", tc.app.ID, tc.own, tc.other)
		}
	}
}

func TestTheCatalogueIsKeptUntilAFileChanges(t *testing.T) {
	c, bin := newCatalog(t, map[string]string{user + "a.desktop": header + "Name=Old"})
	past := time.Now().Add(-time.Hour)
	for _, path := range []string{bin.Dir, bin.Home + "/" + user, bin.Home + "/" + user + "a.desktop"} {
		testenv.Must(t, os.Chtimes(path, past, past))
	}
	if first := c.Now(); c.Now() != first {
		t.Error("it was read twice")
	}
	bin.Write(user+"a.desktop", header+"Name=New")
	bin.Write(system+"b.desktop", header+"Name=Added")
	if got := names(c.Now().Search("", 9)); !slices.Equal(got, []string{"New", "Added"}) {
		t.Errorf("got %q", got)
	}
}

func BenchmarkSearch(b *testing.B) {
	c, bin := newCatalog(b, nil)
	for i := range 3000 {
		if bin.Script(fmt.Sprint("program", i), ""); i < 150 {
			bin.Write(fmt.Sprint(user, "app", i, ".desktop"), fmt.Sprint(header, "Name=App ", i, "\nComment=Edits several kinds of document"))
		}
	}
	for b.Loop() {
		c.Now().Search("text editr", 10)
	}
}
