package daemon

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"otomo"
	"otomo/internal/api"
	"otomo/internal/sys/text"
)

const doctorTimeout = 15 * time.Second

// A probe returns what it found, or what is wrong.
type probe struct {
	name    string
	failure api.Health
	fix     string
	look    func(context.Context) (string, error)
}

func (d *daemon) doctor(ctx context.Context, _ *client, keys api.Keys) ([]api.Check, error) {
	ctx, cancel := context.WithTimeout(ctx, doctorTimeout)
	defer cancel()
	var probes []probe
	for _, f := range d.features {
		if f.probes != nil {
			probes = append(probes, f.probes(keys)...)
		}
	}
	checks := make([]api.Check, len(probes))
	var wg sync.WaitGroup
	for i, p := range probes {
		wg.Go(func() {
			found, err := p.look(ctx)
			checks[i] = api.Check{Name: p.name, Health: api.Healthy, Detail: found}
			if err != nil {
				checks[i] = api.Check{Name: p.name, Health: p.failure, Detail: err.Error(), Fix: p.fix}
			}
		})
	}
	wg.Wait()
	return checks, nil
}

func (d *daemon) coreProbes(keys api.Keys) []probe {
	modelFailure := api.Broken
	if d.config.Current().Model == "" {
		modelFailure = api.Missing
	}
	return []probe{
		{"daemon", api.Broken, "", func(context.Context) (string, error) { return "version " + otomo.Version(), nil }},
		{"config", api.Broken, "mend the file; `otomo config check` tells when it is right", func(context.Context) (string, error) {
			return d.dirs.ConfigFile(), d.config.Problem()
		}},
		{"policy", api.Broken, "`otomo tool list` names the tools", d.probePolicy},
		{"model", modelFailure, "`otomo login` connects one; `otomo models` lists them", func(ctx context.Context) (string, error) {
			return d.probeModel(ctx, keys)
		}},
		{"omarchy", api.Missing, "commands and themes need Omarchy 4", d.probeOmarchy},
		{"shell", api.Missing, "media, the bar and Do Not Disturb need it: `omarchy restart shell`", d.probeShell},
		{"hyprland", api.Missing, "windows, workspaces and screenshots need it", func(ctx context.Context) (string, error) {
			monitors, err := d.desk.Monitors(ctx)
			return strings.Join(monitors, ", "), err
		}},
		{"sandbox", api.Missing, "until then every shell command asks: `sudo pacman -S bubblewrap`", func(ctx context.Context) (string, error) {
			return "read-only commands run unasked", d.box.Runner.CheckSandbox(ctx)
		}},
		d.program("screenshots", "grim", "grim"),
		d.program("screen text", "tesseract", "tesseract tesseract-data-eng"),
		d.program("clipboard", "wl-paste", "wl-clipboard"),
	}
}

func (d *daemon) program(name, program, packages string) probe {
	return probe{name, api.Missing, "`sudo pacman -S " + packages + "`", func(context.Context) (string, error) {
		return d.box.Runner.Find(program)
	}}
}

func (d *daemon) probeOmarchy(ctx context.Context) (string, error) {
	registry, err := d.omarchy.Registry(ctx)
	if err != nil {
		return "", err
	}
	return text.Count(len(registry.Commands), "command"), nil
}

func (d *daemon) probeShell(ctx context.Context) (string, error) {
	targets, err := d.omarchy.Targets(ctx, true)
	return text.Count(len(targets), "IPC target"), err
}

// probePolicy finds a tool that the user believes is off, and is not.
func (d *daemon) probePolicy(context.Context) (string, error) {
	cfg := d.config.Current()
	for _, name := range cfg.Tools.Disabled {
		if _, shelved := d.box.Shelved(name); shelved {
			continue
		}
		if name = strings.ToLower(name); d.box.Find(name) == nil && d.box.Find("omarchy_"+name) == nil {
			return "", fmt.Errorf("tools.disabled names %q, which is no tool", name)
		}
	}
	switch {
	case cfg.Policy.DangerousAutoApprove:
		return "dangerous auto-approve is on", nil
	case !cfg.Policy.Ask:
		return "whatever would ask is refused", nil
	}
	return "asks before anything consequential", nil
}

func (d *daemon) probeModel(ctx context.Context, keys api.Keys) (string, error) {
	name := d.config.Current().Model
	if name == "" {
		return "", errors.New("none is connected")
	}
	provider, _, _ := strings.Cut(name, "/")
	models, problems := d.providers.List(ctx, provider, keys.Keys)
	if len(problems) > 0 {
		return "", problems[0]
	}
	// Aliases, and any name at a one-model server, work without being listed.
	if !slices.Contains(models, name) {
		return fmt.Sprintf("%s answers, but %s is not among its %s", provider, name, text.Count(len(models), "model")), nil
	}
	return name, nil
}
