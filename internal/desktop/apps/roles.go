package apps

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Role is a job for which the user has a default app.
type Role string

// The roles.
const (
	Browser  Role = "browser"
	Terminal Role = "terminal"
	Editor   Role = "editor"
	Files    Role = "files"
)

// ParseRole reads a role as people say it: "the web browser", "file manager".
func ParseRole(name string) (Role, bool) {
	switch strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(name), "the "), "my ") {
	case "browser", "web browser":
		return Browser, true
	case "terminal":
		return Terminal, true
	case "editor", "text editor", "code editor":
		return Editor, true
	case "files", "file manager":
		return Files, true
	}
	return "", false
}

// Fills reports whether the app says that it can do a role's job.
func (a *App) Fills(role Role) bool {
	category := map[Role]string{Browser: "WebBrowser", Terminal: "TerminalEmulator", Editor: "TextEditor", Files: "FileManager"}
	return slices.Contains(a.categories, category[role])
}

// Default returns the user's app for a role, else any that fills it, else nil.
func (x *Index) Default(role Role) *App {
	var chosen []string
	switch role {
	case Browser:
		chosen = x.handlers("x-scheme-handler/https", "x-scheme-handler/http", "text/html")
	case Files:
		chosen = x.handlers("inode/directory")
	case Terminal:
		for _, file := range x.settingFiles("xdg-terminals.list", "xdg-terminal-exec") {
			for _, line := range lines(file) {
				id, _, _ := strings.Cut(line, ":") // an action may follow
				chosen = append(chosen, id)
			}
		}
	case Editor:
		for _, program := range lines(filepath.Join(x.runner.Getenv("HOME"), ".local/state/omarchy/defaults/editor")) {
			if app := x.first(func(a *App) bool { return a.listed && filepath.Base(a.exec[0]) == filepath.Base(program) }); app != nil {
				return app
			}
		}
		chosen = x.handlers("text/plain")
	}
	for _, id := range chosen {
		if app := x.first(func(a *App) bool { return a.ID+".desktop" == id }); app != nil {
			return app
		}
	}
	// The shortest id is the app itself, and not its server or its settings.
	var plainest *App
	for _, app := range x.apps {
		if app.listed && app.Fills(role) && (plainest == nil || len(app.ID) < len(plainest.ID)) {
			plainest = app
		}
	}
	return plainest
}

// handlers lists the entries that are set to open some types, in order of preference.
func (x *Index) handlers(types ...string) (ids []string) {
	for _, file := range x.settingFiles("mimeapps.list", "applications") {
		defaults := readGroup(file, "Default Applications")
		for _, t := range types {
			ids = append(ids, splitList(defaults[t])...)
		}
	}
	return ids
}

// settingFiles lists the places of a file of defaults, the one that wins first.
func (x *Index) settingFiles(name, dataFolder string) (files []string) {
	env := x.runner.Getenv
	dirs := searchPath(env, "XDG_CONFIG", ".config", "/etc/xdg")
	for _, dir := range searchPath(env, "XDG_DATA", ".local/share", "/usr/local/share:/usr/share") {
		dirs = append(dirs, filepath.Join(dir, dataFolder))
	}
	for _, dir := range dirs {
		for _, desktop := range filepath.SplitList(strings.ToLower(env("XDG_CURRENT_DESKTOP"))) {
			files = append(files, filepath.Join(dir, desktop+"-"+name))
		}
		files = append(files, filepath.Join(dir, name))
	}
	return files
}

func lines(path string) (kept []string) {
	content, _ := os.ReadFile(path) // a missing file chooses nothing
	for line := range strings.Lines(strings.TrimPrefix(string(content), "\ufeff")) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			kept = append(kept, line)
		}
	}
	return kept
}
