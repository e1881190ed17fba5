//go:build desktop

// Package mcp lets real coding agents drive real Omarchy, from inside the fast
// test desktop. The script beside it runs it.
package mcp

import (
	"os"
	"strings"
	"testing"

	"otomo/internal/sys/proc"
	"otomo/internal/testenv"
	"otomo/test/clients"
	"otomo/test/product"
)

func TestMain(m *testing.M) { os.Exit(clients.Main(m)) }

func newOtomo(t *testing.T) *product.Otomo {
	// These tests change whatever desktop they run on.
	if _, err := os.Stat("/etc/desktop.env"); err != nil {
		t.Fatal("this is not the test desktop; use test/desktop/mcp/run")
	}
	o := product.New(t, testenv.Need(t, "otomo"), os.Environ())
	o.Configure("")
	o.ServeMCP()
	return o
}

// output asks the desktop's own programs, so that Otomo is not its own witness.
func output(t *testing.T, argv ...string) string {
	out, err := proc.NewRunner(os.Environ).Output(t.Context(), proc.Cmd{Argv: argv})
	testenv.Must(t, err)
	return strings.TrimSpace(string(out))
}

func TestEachAgentChangesTheThemeAndIsRefusedAReboot(t *testing.T) {
	for name, theme := range map[string]string{clients.Claude: "Nord", clients.Codex: "Gruvbox", clients.OpenCode: "Catppuccin Latte"} {
		t.Run(name, func(t *testing.T) {
			o := newOtomo(t)
			// The user's home, and none of the session's variables.
			bin := testenv.NewBin(t)
			bin.Home, bin.Env = o.Dirs.Home, []string{"PATH=" + bin.Dir, "HOME=" + o.Dirs.Home}
			clients.New(bin, name).DriveDesktop(o, "--http=false", theme)
			if now := output(t, "omarchy", "theme", "current"); now != theme {
				t.Errorf("the theme is %s\n%s", now, o.OK("activity"))
			}
		})
	}
}

func TestACopiedTokenIsMarkedAndClosedToTools(t *testing.T) {
	o := newOtomo(t)
	o.OK("mcp", "config", "claude", "--http", "--copy")
	if !strings.Contains(output(t, "wl-paste"), o.MCPToken()) {
		t.Error("the clipboard lacks the token")
	}
	o.Fails("holds a secret", "tool", "call", "omarchy_clipboard_read")
}
