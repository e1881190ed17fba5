// Package xdg says where Otomo keeps its files.
package xdg

import (
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
)

// Dirs are the user's home and Otomo's own folders.
type Dirs struct {
	Home    string
	Config  string // config.toml
	Data    string // the database, and keys where there is no Secret Service
	State   string // logs
	Runtime string // the socket and its lock
}

// Find returns the folders for an environment, which may be a stripped one.
func Find(getenv func(string) string) (Dirs, error) {
	home := getenv("HOME")
	if !filepath.IsAbs(home) {
		me, err := user.Current()
		if err != nil {
			return Dirs{}, errors.New("cannot tell your home folder; set HOME")
		}
		home = me.HomeDir
	}
	under := func(variable, fallback string) string {
		if dir := getenv(variable); filepath.IsAbs(dir) {
			return filepath.Join(dir, "otomo")
		}
		return filepath.Join(home, fallback, "otomo")
	}
	d := Dirs{
		Home:   filepath.Clean(home),
		Config: under("XDG_CONFIG_HOME", ".config"),
		Data:   under("XDG_DATA_HOME", ".local/share"),
		State:  under("XDG_STATE_HOME", ".local/state"),
	}
	d.Runtime = filepath.Join(d.State, "run")
	if login := LoginDir(getenv); login != "" {
		d.Runtime = filepath.Join(login, "otomo")
	}
	return d, nil
}

// LoginDir returns the runtime folder of the user's login, or "" if there is none.
func LoginDir(getenv func(string) string) string {
	if dir := getenv("XDG_RUNTIME_DIR"); filepath.IsAbs(dir) {
		return dir
	}
	dir := "/run/user/" + strconv.Itoa(os.Getuid())
	if _, err := os.Stat(dir); err != nil {
		return ""
	}
	return dir
}

// Own lists Otomo's folders.
func (d Dirs) Own() []string { return []string{d.Config, d.Data, d.State, d.Runtime} }

// Create makes Otomo's folders, closed to other users.
func (d Dirs) Create() error {
	for _, dir := range d.Own() {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
		info, err := os.Stat(dir)
		if err != nil {
			return err
		}
		if info.Mode().Perm()&0o077 == 0 {
			continue
		}
		// A config folder may be a read-only link into a dotfile store.
		if err := os.Chmod(dir, 0o700); err != nil && (dir != d.Config || !errors.Is(err, syscall.EROFS)) {
			return fmt.Errorf("%s is open to other users: %w", dir, err)
		}
	}
	return nil
}

// ConfigFile is the user's settings.
func (d Dirs) ConfigFile() string { return filepath.Join(d.Config, "config.toml") }

// Database is the SQLite file.
func (d Dirs) Database() string { return filepath.Join(d.Data, "otomo.db") }

// KeyFile holds provider keys where there is no Secret Service.
func (d Dirs) KeyFile() string { return filepath.Join(d.Data, "keys.json") }

// Socket is where the daemon listens.
func (d Dirs) Socket() string { return filepath.Join(d.Runtime, "otomo.sock") }

// DaemonLog is where a daemon reports its own troubles.
func (d Dirs) DaemonLog() string { return filepath.Join(d.State, "daemon.log") }

// LastWords says why a daemon did not start. It is not beside the log, whose disk may be the reason.
func (d Dirs) LastWords() string { return filepath.Join(d.Runtime, "failure") }

// Scratch is where the panel's turns work. It lies beside Otomo's own folders, which are closed to every tool.
func (d Dirs) Scratch() string { return d.State + "-scratch" }

// Agents is where the coding agents that answer for Otomo keep their files, for the same reason.
func (d Dirs) Agents() string { return d.State + "-agents" }
