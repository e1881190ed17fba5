// Package omarchytest installs a small, stateful Omarchy for tests. Its
// programs are shell scripts, so it also serves a daemon in another process.
//
// It starts on the dark theme tokyo-night at 50% volume, with a track playing.
// Its other themes are nord, and the light catppuccin-latte and white.
package omarchytest

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"otomo/internal/desktop/omarchy"
	"otomo/internal/testenv"
)

//go:embed programs.txt
var programs string

// A Fake is an installed Omarchy.
type Fake struct {
	// Root is its OMARCHY_PATH.
	Root string

	bin      *testenv.Bin
	commands []omarchy.Command
}

// Install puts Omarchy on bin's path, and adds OMARCHY_PATH to its environment.
func Install(bin *testenv.Bin) *Fake {
	f := &Fake{Root: filepath.Join(filepath.Dir(bin.Dir), "omarchy"), bin: bin}
	bin.Env = append(bin.Env, "OMARCHY_PATH="+f.Root)
	bin.Link("sh", "ln", "rm")
	for name, mode := range map[string]string{"tokyo-night": "dark", "nord": "dark", "catppuccin-latte": "light", "white": "light"} {
		write(filepath.Join(f.Root, "themes", name, "colors.toml"), fmt.Sprintf("mode = %q\n", mode))
		write(filepath.Join(f.Root, "themes", name, "backgrounds/1.png"), "")
		write(filepath.Join(f.Root, "themes", name, "backgrounds/2.png"), "")
	}
	for name, value := range map[string]string{
		"volume": "50", "mute": "off", "mic_mute": "off", "output": "speakers", "brightness": "70", "playing": "true",
		"dnd": "off", "temperature": "6500", "locked": "false", "font": "Fira Code", "reminders": "", "shell": "up",
	} {
		f.Set(name, value)
	}
	write(filepath.Join(f.Root, "started"), "")
	bin.Write(".local/state/omarchy/toggles/hypr/.keep", "")
	bin.Write(".local/state/omarchy/indicators/.keep", "")
	current := filepath.Dir(bin.Write(".local/state/omarchy/current/theme.name", "tokyo-night\n"))
	must(os.Symlink(filepath.Join(f.Root, "themes/tokyo-night/backgrounds/2.png"), filepath.Join(current, "background")))

	for _, program := range strings.Split(programs, "\n== ")[1:] {
		header, body, _ := strings.Cut(program, "\n")
		var column [4]string
		copy(column[:], strings.Split(header, " ; "))
		if !strings.HasPrefix(column[0], "omarchy-") {
			f.Script(column[0], body)
			continue
		}
		c := omarchy.Command{Binary: column[0], Summary: column[1], Args: column[2], RequiresSudo: column[3] == "sudo"}
		if strings.HasPrefix(column[3], "omarchy ") {
			c.Routes = []string{column[3]}
		}
		f.Add(c, body)
	}
	return f
}

// Add adds a command, or replaces one. Route and Group follow from Binary, and
// Routes need hold only the aliases.
func (f *Fake) Add(c omarchy.Command, body string) {
	c.Route = strings.ReplaceAll(c.Binary, "-", " ")
	c.Group = strings.Fields(c.Route)[1]
	c.Routes = append(c.Routes, c.Route)
	f.commands = append(slices.DeleteFunc(f.commands, func(old omarchy.Command) bool { return old.Binary == c.Binary }), c)
	listing, err := json.Marshal(map[string]any{"ok": true, "commands": f.commands})
	must(err)
	write(filepath.Join(f.Root, "state/listing"), string(listing))
	f.Script(c.Binary, body)
}

// Script replaces a program. Its body can call `get NAME`, which sets $value,
// and `put NAME VALUE`.
func (f *Fake) Script(name, body string) {
	f.bin.Script(name, fmt.Sprintf(`root='%s' state="$HOME/.local/state/omarchy"
printf '%%s\n' "%s${1+ }$*" >>"$root/started"
get() { IFS= read -r value <"$root/state/$1" || :; }
put() { printf '%%s\n' "$2" >"$root/state/$1"; }
flip() { if [ -e "$state/$1" ]; then rm "$state/$1"; else : >"$state/$1"; fi; }
%s`, f.Root, name, body))
}

// Started lists every program started so far, with its arguments:
// "omarchy-theme-set nord". Otomo's own readings of state are among them.
func (f *Fake) Started() []string {
	return strings.FieldsFunc(read(filepath.Join(f.Root, "started")), func(r rune) bool { return r == '\n' })
}

// Ran reports whether a line of [Fake.Started] begins with these words.
func (f *Fake) Ran(words string) bool {
	return slices.ContainsFunc(f.Started(), func(line string) bool { return strings.HasPrefix(line+" ", words+" ") })
}

// Theme returns the name of the current theme.
func (f *Fake) Theme() string {
	return strings.TrimSpace(read(filepath.Join(f.bin.Home, ".local/state/omarchy/current/theme.name")))
}

// Get returns a piece of state: volume, brightness or temperature (numbers);
// mute, mic_mute or dnd (on, off); playing or locked (true, false); output;
// font; reminders (their timers); or shell (up, starting, down).
func (f *Fake) Get(name string) string {
	return strings.TrimSpace(read(filepath.Join(f.Root, "state", name)))
}

// Set changes what [Fake.Get] returns, as the user might.
func (f *Fake) Set(name, value string) { write(filepath.Join(f.Root, "state", name), value+"\n") }

func read(path string) string {
	content, err := os.ReadFile(path)
	must(err)
	return string(content)
}

func write(path, content string) {
	must(os.MkdirAll(filepath.Dir(path), 0o700))
	must(os.WriteFile(path, []byte(content), 0o600))
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
