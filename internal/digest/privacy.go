package digest

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"otomo/internal/api"
	"otomo/internal/digest/evidence"
	"otomo/internal/digest/intake"
	"otomo/internal/digest/say"
	"otomo/internal/sys/text"
)

func modes() []api.PrivacyMode {
	return []api.PrivacyMode{api.IgnoreMode, api.CountMode, api.DigestMode, api.AgentMode}
}

func modeLabel(mode api.PrivacyMode) string {
	return []string{"Ignore", "Count only", "Digest", "Digest + agent"}[slices.Index(modes(), mode)]
}

// known lists the sources that were seen, then the others that have a mode of the user's.
func (s *Service) known(ctx context.Context) ([]evidence.Seen, error) {
	seen, err := s.evidence.Sources(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.lock(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	for _, source := range slices.Concat(slices.Sorted(maps.Keys(s.ignored)), slices.Sorted(maps.Keys(s.policy))) {
		if !slices.ContainsFunc(seen, func(v evidence.Seen) bool { return v.Source == source }) {
			seen = append(seen, evidence.Seen{Source: source, Name: intake.Name(source), Count: s.ignored[source]})
		}
	}
	return seen, nil
}

// resolve returns the source that the user means by a name, and all that are known.
func (s *Service) resolve(ctx context.Context, name string) (string, []evidence.Seen, error) {
	known, err := s.known(ctx)
	name = text.Line(name, intake.MaxName)
	for _, is := range []func(evidence.Seen) bool{
		func(v evidence.Seen) bool { return v.Source == name },
		func(v evidence.Seen) bool { return v.Source == intake.Source(name) },
		func(v evidence.Seen) bool { return strings.EqualFold(v.Name, name) },
	} {
		if i := slices.IndexFunc(known, is); i >= 0 {
			return known[i].Source, known, err
		}
	}
	return intake.Source(name), known, err
}

// Privacy lists the sources with their modes.
func (s *Service) Privacy(ctx context.Context) ([]api.SourcePrivacy, error) {
	if err := s.open(ctx); err != nil {
		return nil, err
	}
	known, err := s.known(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	list := []api.SourcePrivacy{}
	for _, seen := range known {
		list = append(list, s.privacyOf(seen))
	}
	return list, err
}

// privacyOf describes one source. mu is held.
func (s *Service) privacyOf(seen evidence.Seen) api.SourcePrivacy {
	mode := s.policy.Mode(seen.Source, seen.Fed, false)
	p := api.SourcePrivacy{Source: seen.Source, Name: seen.Name, Mode: mode, Label: modeLabel(mode), Count: seen.Count, Detail: text.Count(seen.Count, "notification")}
	_, p.Chosen = s.policy[seen.Source]
	if intake.Protected(seen.Source) {
		p.Detail += " · private, so ignored unless you say otherwise"
	}
	if seen.Untold {
		p.Detail += " · hides which site is speaking, so no model reads it"
	}
	button := func(label string, to, effective api.PrivacyMode) api.Row {
		confirm := ""
		if evidence.Readable(mode) && !evidence.Readable(effective) {
			confirm = "Erase all that is kept of what " + seen.Name + " said, in digests, memory and the assistant's answers too?"
		}
		return say.Button(label, api.DigestSetPrivacy, api.PrivacyChange{Source: seen.Source, Mode: to}, confirm)
	}
	for _, to := range modes() {
		row := button(modeLabel(to), to, to)
		if to == mode {
			row.Method, row.Params = "", nil
		}
		p.Modes = append(p.Modes, row)
	}
	if p.Chosen {
		p.Modes = append(p.Modes, button("Default", api.DefaultMode, evidence.Policy{}.Mode(seen.Source, seen.Fed, false)))
	}
	if !evidence.Readable(mode) {
		p.Allow = new(button("Digest", api.DigestMode, api.DigestMode))
	}
	return p
}

// SetPrivacy sets a source's mode, and erases whatever that does not allow.
func (s *Service) SetPrivacy(ctx context.Context, c api.PrivacyChange) (view api.SourcePrivacy, err error) {
	if strings.TrimSpace(c.Source) == "" {
		return view, errors.New("name a source; `otomo digest privacy` lists them")
	}
	if err := errors.Join(say.OneOf("mode", []string{string(c.Mode)}, append(modes(), api.DefaultMode)), s.open(ctx)); err != nil {
		return view, err
	}
	var known []evidence.Seen
	if c.Source, known, err = s.resolve(ctx, c.Source); err != nil {
		return view, err
	}
	seen, names := evidence.Seen{Source: c.Source, Name: intake.Name(c.Source)}, []string{}
	for _, v := range known {
		if names = append(names, v.Source); v.Source == c.Source {
			seen = v
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.choose(context.WithoutCancel(ctx), c, seen.Fed); err != nil {
		return view, err
	}
	if view = s.privacyOf(seen); view.Mode == api.IgnoreMode {
		view.Count, view.Detail = 0, "nothing of it is kept"
	}
	if !slices.Contains(names, c.Source) {
		view.Detail = "not seen yet"
		// A service that has a name of its own is no slip of the hand.
		if near := text.Nearest(c.Source, names); len(near) > 0 && seen.Name == c.Source {
			view.Detail += "; did you mean " + near[0] + "?"
		}
	}
	return view, nil
}
