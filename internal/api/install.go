package api

import (
	"otomo/internal/desktop/hotkeys"
	"otomo/internal/sys/ledger"
)

// The methods that report and change what Otomo has put outside its own folders.
const (
	GetInstalled Method[None, Installed]               = "install.status"
	Install      Method[InstallRequest, InstallResult] = "install.apply"
)

// InstallTopic changes after each [Install].
const InstallTopic = "install"

// Installed says how the hotkeys and the otomo command stand.
type Installed struct {
	// Hotkeys is empty where they cannot be installed, and HotkeysProblem says why.
	Hotkeys        []hotkeys.Key `json:"hotkeys"`
	HotkeysProblem string        `json:"hotkeys_problem,omitempty"`
	// HotkeysInstalled reports that at least one of them is bound.
	HotkeysInstalled bool `json:"hotkeys_installed"`
	// Command is where a terminal finds otomo. It is empty until that is installed.
	Command string `json:"command"`
}

// An InstallRequest installs or removes "hotkeys", "path" or "browser".
type InstallRequest struct {
	What   string `json:"what"`
	Remove bool   `json:"remove,omitempty"`
	// Force takes over chords, or a file, that something else has.
	Force bool `json:"force,omitempty"`
}

// An InstallResult is what an install or an uninstall did, or would do.
type InstallResult struct {
	Changes []ledger.Change `json:"changes"`
	// Hotkeys are as an install of them leaves them.
	Hotkeys []hotkeys.Key `json:"hotkeys,omitempty"`
	// Notes say what is left for the user to do.
	Notes   []string `json:"notes,omitempty"`
	Applied bool     `json:"applied"`
}
