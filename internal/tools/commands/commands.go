// Package commands holds the tools that drive Omarchy: four that reach every
// command and IPC method, and curated ones for what people ask for most.
//
// A curated tool only chooses a route and its arguments. From there every call
// takes one path: names are resolved, the review judges it, its program is
// started, and the settings that it changes are read back and kept for undo.
package commands

import (
	"context"
	"sync"
	"time"

	"otomo/internal/desktop/omarchy"
	"otomo/internal/gate/undo"
	"otomo/internal/tools"
	"otomo/internal/tools/windows"
)

// Commands is the family of Omarchy tools.
type Commands struct {
	box     *tools.Box
	omarchy *omarchy.Omarchy
	desk    *windows.Desk
	grace   time.Duration

	// changing keeps one call's readings from taking in another's change.
	changing sync.Mutex
}

// Register adds the tools to box.
func Register(box *tools.Box, o *omarchy.Omarchy, desk *windows.Desk) *Commands {
	cs := &Commands{box: box, omarchy: o, desk: desk, grace: launchGrace}
	core := func(name string, hints tools.Hint, description string) tools.Tool {
		return tools.Tool{Name: "omarchy_" + name, Description: description, Family: tools.Core, Hints: hints}
	}
	desktop := func(name string, hints tools.Hint, description string) tools.Tool {
		return tools.Tool{Name: "omarchy_" + name, Description: description, Family: tools.Desktop, Hints: hints}
	}
	const reads = tools.ReadOnly | tools.Idempotent

	tools.Add(box, core("search_commands", reads,
		"Find Omarchy commands for omarchy_run by everyday words: night light, font, battery, install, lock."), cs.planSearch)
	tools.Add(box, core("run", tools.Destructive|tools.OpenWorld,
		"Run an Omarchy command, without a shell. A reminder is `omarchy reminder MINUTES TEXT`."), cs.planRun)
	tools.Add(box, core("theme", tools.Idempotent,
		"Show, list or set the desktop theme. list says which are light."), cs.planTheme)
	tools.Add(box, core("audio", 0,
		"Set or read the volume, mute the speakers or microphone, or switch output."), cs.planAudio)
	tools.Add(box, core("media", 0,
		"Say what is playing (status), or control the player."), cs.planMedia)
	tools.Add(box, core("launch", tools.Destructive|tools.OpenWorld,
		"Open a site in the browser or as a web app, a file in the editor, a terminal or the file manager."), cs.planLaunch)

	tools.Add(box, desktop("shell_targets", reads,
		"List the Omarchy shell's IPC targets (bar panels, notifications, media, plugins) with their methods."), cs.planTargets)
	tools.Add(box, desktop("shell_call", tools.Destructive|tools.OpenWorld,
		"Call a method that omarchy_shell_targets lists."), cs.planShellCall)
	tools.Add(box, desktop("system_status", reads,
		"CPU, memory, battery, network, theme, wallpaper, idle, font and monitors at once. null is unavailable."), cs.planStatus)
	tools.Add(box, desktop("notify", 0, "Show a notification, as plain text."), cs.planNotify)
	tools.Add(box, desktop("osd", 0, "Flash a message, icon or progress bar on screen."), cs.planOSD)
	tools.Add(box, desktop("background", 0, "Show the wallpaper's name, go to the next one, or set an image."), cs.planBackground)
	tools.Add(box, desktop("brightness", 0, "Read or set the display's or the keyboard's brightness."), cs.planBrightness)
	tools.Add(box, desktop("toggle", 0,
		"Switch a desktop feature, or read it. bar on shows the bar; idle on keeps the screen awake."), cs.planToggle)

	undo.Handle(box.Journal, undoSettings, cs.restore)
	undo.Handle(box.Journal, undoFont, cs.restore)
	undo.Handle(box.Journal, undoReminder, func(ctx context.Context, _ undo.Request, timer string) error {
		return o.CancelReminder(ctx, timer)
	})
	return cs
}
