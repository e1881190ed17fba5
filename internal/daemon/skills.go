package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"otomo/internal/api"
	"otomo/internal/assistant"
	"otomo/internal/config"
	"otomo/internal/gate/paths"
	"otomo/internal/sys/text"
	"otomo/internal/tools/skills"
)

type skillsHost struct {
	*daemon
	library *skills.Library
}

func (d *daemon) skillsFeature() feature {
	h := skillsHost{d, skills.Register(d.box, d.dirs.Home)}
	assistant.RegisterAgents(d.box, h.library)
	return feature{
		methods: h.methods,
		run:     func(context.Context) { h.library.List("") }, // so that the first question finds them read
		settings: func(context.Context) []api.Section {
			return []api.Section{{Title: "Assistant", Rows: []api.Row{{Label: "Skills and agents", Page: "skills"}}}}
		},
		probes: func(api.Keys) []probe {
			return []probe{{"skills", api.Missing, "mend or remove the file; `otomo skill list` shows them all", h.probe}}
		},
	}
}

func (h skillsHost) methods(t methodTable) {
	handle(t, api.ListSkills, func(_ context.Context, c *client, _ api.None) ([]api.Skill, error) {
		return h.library.List(c.dir()), nil
	})
	handle(t, api.ShowSkill, func(_ context.Context, c *client, name api.Named) (api.Skill, error) {
		return h.library.Show(c.dir(), name.ID)
	})
	handle(t, api.SwitchSkill, func(_ context.Context, c *client, s api.Toggle) (api.None, error) {
		off := h.config.Current().Packs.DisabledSkills
		isIt := func(name string) bool { return strings.EqualFold(name, s.ID) }
		if !slices.ContainsFunc(off, isIt) {
			if _, err := h.library.Show(c.dir(), s.ID); err != nil {
				return api.None{}, err
			}
		}
		return api.None{}, h.setMember("packs.disabled_skills", off, isIt, strings.ToLower(s.ID), !s.On)
	})
	handle(t, api.TrustProject, h.trust)
}

func (h skillsHost) trust(_ context.Context, c *client, s api.Toggle) (api.Message, error) {
	dir := h.box.Guard.Spelled(c.dir(), s.ID)
	if info, err := os.Stat(dir); s.On && (err != nil || !info.IsDir()) {
		return api.Message{}, fmt.Errorf("%s is not a folder", s.ID)
	}
	project := h.library.Project(filepath.Clean(dir))
	if project == "" {
		return api.Message{}, errors.New("this is your home folder, whose skills are always used; name a project")
	}
	short, now := h.box.Guard.Short(project), "are used"
	if !s.On {
		now = "are left out"
	}
	isIt := func(given string) bool { return paths.Follow(h.box.Guard.Spelled("", given)) == project }
	err := h.setMember("packs.trusted_projects", h.config.Current().Packs.TrustedProjects, isIt, short, s.On)
	return api.Message{Message: "The skills and agents of " + short + " " + now + "."}, err
}

// setMember saves a list of the config with or without one member.
func (h skillsHost) setMember(key string, list []string, isIt func(string) bool, member string, in bool) error {
	defer h.changed(api.SettingsTopic)
	if list = slices.DeleteFunc(slices.Clone(list), isIt); in {
		list = append(list, member)
	}
	return config.Set(h.dirs.ConfigFile(), key, config.Literal(list))
}

func (h skillsHost) probe(context.Context) (string, error) {
	used := map[string]int{}
	var faults []string
	for _, s := range h.library.List("") {
		switch s.State {
		case api.SkillOn:
			used[s.Kind]++
		case api.SkillBroken:
			faults = append(faults, s.Path+" is skipped: "+s.Note)
		}
	}
	if len(faults) > 0 {
		return "", errors.New(text.Line(strings.Join(faults, "; "), 1000))
	}
	return text.Count(used["skill"], "skill") + ", " + text.Count(used["agent"], "named agent"), nil
}
