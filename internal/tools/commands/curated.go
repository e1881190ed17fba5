package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"otomo/internal/desktop/omarchy"
	"otomo/internal/gate"
	"otomo/internal/gate/routes"
	"otomo/internal/tools"
)

type themeParams struct {
	Action string `json:"action,omitempty" enum:"current,list,set" default:"current"`
	Name   string `json:"name,omitempty"`
}

func (cs *Commands) planTheme(ctx context.Context, c *gate.Caller, p themeParams) (*tools.Step, error) {
	switch {
	case p.Action == "list":
		return cs.planRoute(ctx, c, "List the themes", "theme list")
	case p.Action == "set" && p.Name == "":
		return cs.planChosenTheme(ctx, c)
	case p.Action == "set":
		return cs.planRoute(ctx, c, "", "theme set", p.Name)
	case p.Name != "":
		return nil, errThemeName
	}
	return cs.planRoute(ctx, c, "Read the theme", "theme current")
}

var errThemeName = errors.New("to switch theme, give both action set and a name; action list shows the names")

// planChosenTheme lets the user pick the theme, where they can be asked.
func (cs *Commands) planChosenTheme(ctx context.Context, c *gate.Caller) (*tools.Step, error) {
	themes, err := cs.omarchy.Themes()
	if err != nil {
		return nil, tools.Unavailable("theme", err)
	}
	var titles []string
	for _, t := range themes {
		titles = append(titles, t.Title)
	}
	setting := gate.Action{Tool: "omarchy_theme", Route: "omarchy theme set", Effect: gate.Reversible}
	title, err := cs.box.Gate.Choose(ctx, c, setting, "Switch to which theme?", titles)
	if title == "" {
		return nil, cmp.Or(err, errThemeName)
	}
	return cs.planRoute(ctx, c, "", "theme set", title)
}

type backgroundParams struct {
	Action string `json:"action,omitempty" enum:"current,next,set" default:"current"`
	Path   string `json:"path,omitempty" desc:"The image, for set"`
}

func (cs *Commands) planBackground(ctx context.Context, c *gate.Caller, p backgroundParams) (*tools.Step, error) {
	switch {
	case (p.Action == "set") != (p.Path != ""):
		return nil, errors.New("to set the wallpaper, give both action set and a path")
	case p.Action == "set":
		return cs.planRoute(ctx, c, "", "theme bg set", p.Path)
	case p.Action == "next":
		return cs.planRoute(ctx, c, "Go to the next wallpaper", "theme bg next")
	}
	return cs.planRoute(ctx, c, "Read the wallpaper", "theme bg current")
}

type audioParams struct {
	Action string `json:"action,omitempty" enum:"volume,mute,mic_mute,switch_output,status" default:"volume"`
	Level  string `json:"level,omitempty" desc:"volume: 0-100, +N, -N, raise or lower. mute: on or off"`
}

func (cs *Commands) planAudio(ctx context.Context, c *gate.Caller, p audioParams) (*tools.Step, error) {
	level := strings.ToLower(strings.TrimSpace(p.Level))
	// Clients of MCP Server for Omarchy know raise as the default, whatever the action.
	if c.Outside && p.Action == "volume" {
		level = cmp.Or(level, "raise")
	} else if p.Action != "volume" && level == "raise" {
		level = ""
	}
	if strings.HasSuffix(p.Action, "mute") && !slices.Contains([]string{"", "toggle", omarchy.On, omarchy.Off}, level) {
		return nil, refuseValue("level", p.Level, omarchy.On, omarchy.Off, "toggle")
	}
	switch p.Action {
	case "mute":
		return cs.planSwitch(ctx, c, "mute", level, "audio output volume", "mute-toggle")
	case "mic_mute":
		return cs.planSwitch(ctx, c, "mic_mute", level, "audio input mute")
	case "switch_output":
		return cs.planRoute(ctx, c, "Switch to the next audio output", "audio output switch")
	}
	// Asked how loud it is, the assistant's model sends "volume" and no level.
	if p.Action == "status" || level == "" {
		return cs.planReading("volume", "mute", "mic_mute", "output"), nil
	}
	return cs.planRoute(ctx, c, "Change the volume: "+level, "audio output volume", level)
}

type brightnessParams struct {
	Target  string `json:"target,omitempty" enum:"display,keyboard" default:"display"`
	Value   string `json:"value,omitempty" desc:"display: N%, +N%, N%-, on or off. keyboard: up, down, cycle, off or restore. Empty reads"`
	Monitor string `json:"monitor,omitempty"`
}

func (cs *Commands) planBrightness(ctx context.Context, c *gate.Caller, p brightnessParams) (*tools.Step, error) {
	value := strings.ToLower(strings.TrimSpace(p.Value))
	if p.Target == "keyboard" {
		if value == "" {
			return cs.planReading("keyboard_light"), nil
		}
		if accepts := []string{"up", "down", "cycle", "off", "restore"}; !slices.Contains(accepts, value) {
			return nil, refuseValue("the keyboard's value", p.Value, accepts...)
		}
		return cs.planRoute(ctx, c, "Change the keyboard light: "+value, "brightness keyboard", value)
	}
	args, err := cs.monitorOption(ctx, p.Monitor)
	if err != nil {
		return nil, err
	}
	switch level, ok := brightnessLevel(value); {
	case value == "":
		return cs.planRoute(ctx, c, "Read the brightness", "brightness display", args...)
	case ok:
		value = level
	case value != omarchy.On && value != omarchy.Off:
		return nil, refuseValue("the display's value", p.Value, "N%", "+N%", "N%-", omarchy.On, omarchy.Off)
	}
	return cs.planRoute(ctx, c, "Change the brightness: "+value, "brightness display", append(args, value)...)
}

// monitorOption returns the arguments that aim a brightness change at a monitor.
// The focused one needs none, and is the only one that an older Omarchy can dim.
func (cs *Commands) monitorOption(ctx context.Context, name string) ([]string, error) {
	if name == "" {
		return nil, nil
	}
	name, err := cs.monitor(ctx, name)
	if err != nil {
		return nil, err
	}
	if focused, err := cs.omarchy.FocusedMonitor(ctx); err != nil || focused == name {
		return nil, err
	}
	registry, err := cs.omarchy.Registry(ctx)
	if err != nil {
		return nil, err
	}
	if c := registry.Binary("omarchy-brightness-display"); c == nil || !strings.Contains(c.Args, "--monitor") {
		return nil, fmt.Errorf("this Omarchy sets the brightness of the focused monitor only: focus %s first", name)
	}
	return []string{"--monitor", name}, nil
}

type mediaParams struct {
	Action string `json:"action,omitempty" enum:"status,playPause,play,pause,next,previous,sourceNext,sourcePrevious" default:"status"`
}

func (cs *Commands) planMedia(ctx context.Context, c *gate.Caller, p mediaParams) (*tools.Step, error) {
	summary := "Tell the media player: " + p.Action
	if p.Action == "status" {
		summary = "See what is playing"
	}
	return cs.planRoute(ctx, c, summary, "shell", "media", p.Action)
}

type toggleParams struct {
	Feature string `json:"feature" enum:"bar,do_not_disturb,idle,nightlight,screensaver,touchpad,touchscreen"`
	State   string `json:"state,omitempty" enum:"toggle,on,off,status" default:"toggle"`
}

func (cs *Commands) planToggle(ctx context.Context, c *gate.Caller, p toggleParams) (*tools.Step, error) {
	setting, route := p.Feature, "toggle "+p.Feature
	switch p.Feature {
	case "idle":
		setting = "stay_awake"
	case "do_not_disturb":
		route = "toggle notification silencing"
	}
	if p.State == "status" {
		return cs.planReading(setting), nil
	}
	if p.Feature != "idle" && p.Feature != "nightlight" {
		return cs.planSwitch(ctx, c, setting, p.State, route)
	}
	// These two name their direction: only one of idle's asks, and the night
	// light's toggle does nothing at some temperatures.
	now, err := cs.omarchy.Setting(setting).Read(ctx)
	switch {
	case err != nil:
		return nil, err
	case now == p.State:
		return cs.planReading(setting), nil
	case p.Feature == "idle" && now == omarchy.On:
		return cs.planRoute(ctx, c, "Let the screen idle and lock", route, "allow-idle")
	case p.Feature == "idle":
		return cs.planRoute(ctx, c, "Keep the screen awake", route, "stay-awake")
	case now == omarchy.On:
		return cs.planRoute(ctx, c, "Turn nightlight off", "shell", "nightlight", "disable")
	}
	return cs.planRoute(ctx, c, "Turn nightlight on", "shell", "nightlight", "enable")
}

// directed reads `toggle FEATURE on|off` for the scripts that would ignore the
// direction, and toggle.
func directed(found omarchy.Call) (toggleParams, bool) {
	feature := map[string]string{
		"omarchy-toggle-nightlight": "nightlight", "omarchy-toggle-screensaver": "screensaver", "omarchy-toggle-notification-silencing": "do_not_disturb",
	}[found.Command.Binary]
	state := strings.Join(found.Args, " ")
	return toggleParams{Feature: feature, State: state}, feature != "" && (state == omarchy.On || state == omarchy.Off)
}

type launchParams struct {
	What   string `json:"what" enum:"browser,editor,terminal,webapp,files"`
	Target string `json:"target,omitempty" desc:"URL, file to edit, or program for the terminal"`
}

func (cs *Commands) planLaunch(ctx context.Context, c *gate.Caller, p launchParams) (*tools.Step, error) {
	route := "launch " + p.What
	switch {
	case p.What == "files" && p.Target != "":
		return nil, errors.New("this opens the file manager at home; for a folder, use launch_app with app files and the folder in args")
	case p.What == "files":
		return cs.planRoute(ctx, c, "Open the file manager", "launch nautilus")
	case p.Target == "" && p.What == "webapp":
		return nil, errors.New("a web app needs its URL as target")
	case p.Target == "":
		return cs.planRoute(ctx, c, "Open the "+p.What, route)
	case p.What == "terminal":
		return cs.planRoute(ctx, c, "", route, splitWords(p.Target)...)
	case p.What != "editor" && strings.HasPrefix(p.Target, "-"):
		return nil, refuseValue("target", p.Target, "an http or https URL")
	}
	return cs.planRoute(ctx, c, "", route, p.Target)
}

type notifyParams struct {
	Headline    string `json:"headline"`
	Description string `json:"description,omitempty"`
	Urgency     string `json:"urgency,omitempty" enum:"normal,low,critical" default:"normal"`
	Glyph       string `json:"glyph,omitempty" desc:"One Nerd Font icon"`
	TimeoutMS   int    `json:"timeout_ms,omitempty" default:"0"`
}

func (cs *Commands) planNotify(ctx context.Context, c *gate.Caller, p notifyParams) (*tools.Step, error) {
	headline := routes.Plain(p.Headline)
	if headline == "" {
		return nil, errors.New("the headline is empty")
	}
	args := []string{"-u", p.Urgency}
	if strings.ContainsFunc(p.Glyph, func(r rune) bool { return r < 0xA0 }) {
		return nil, refuseValue("glyph", p.Glyph, "an icon character, not its name")
	} else if p.Glyph != "" {
		args = append(args, "-g", p.Glyph)
	}
	args = append(args, headline)
	// The body is markup, so it can show these two as they are.
	if body := routes.Plain(strings.NewReplacer("&", "&amp;", "<", "&lt;").Replace(p.Description)); body != "" {
		args = append(args, body)
	}
	if p.TimeoutMS > 0 {
		args = append(args, "-t", strconv.Itoa(min(p.TimeoutMS, maxTimeout)))
	}
	return cs.planRoute(ctx, c, "Show a notification", "notification send", args...)
}

type osdParams struct {
	Message    string `json:"message,omitempty"`
	Icon       string `json:"icon,omitempty" desc:"A name such as volume or brightness, or a Nerd Font icon"`
	Progress   int    `json:"progress,omitempty" default:"-1" desc:"0-100"`
	DurationMS int    `json:"duration_ms,omitempty" default:"0"`
}

func (cs *Commands) planOSD(ctx context.Context, c *gate.Caller, p osdParams) (*tools.Step, error) {
	var args []string
	if message := routes.Plain(p.Message); message != "" {
		args = append(args, "-m", message)
	}
	if p.Icon != "" {
		args = append(args, "-i", p.Icon)
	}
	if p.Progress < -1 || p.Progress > 100 {
		return nil, refuseValue("progress", strconv.Itoa(p.Progress), "0 to 100")
	} else if p.Progress >= 0 {
		args = append(args, "-p", strconv.Itoa(p.Progress))
	}
	if args == nil {
		return nil, errors.New("give a message, an icon or progress")
	}
	if p.DurationMS > 0 {
		args = append(args, "-d", strconv.Itoa(min(p.DurationMS, maxTimeout)))
	}
	step, err := cs.planRoute(ctx, c, "Show a message on screen", "osd", args...)
	if err == nil { // the script succeeds with no shell to show it
		_, err = cs.omarchy.Call(ctx, "shell", "ping")
	}
	return step, err
}
