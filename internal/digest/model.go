package digest

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"otomo/internal/config"
	"otomo/internal/model"
	"otomo/internal/sys/web"
)

// builtIn names the writer that needs no model.
const builtIn = "built-in"

func (s *Service) chosenModel() string {
	cfg := s.deps.Config.Current()
	return cmp.Or(cfg.Digest.Model, cfg.Model)
}

// mayRead reports whether the model with a name may read notifications.
func (s *Service) mayRead(name string) bool {
	use := s.settings().UseModel
	return name != "" && (use == config.AnyModel || use == config.LocalModel && isLocal(s.deps.Config.Current(), name))
}

// readingModel returns the name of the model that writes digests, or "".
func (s *Service) readingModel() string {
	if name := s.chosenModel(); s.mayRead(name) {
		return name
	}
	return ""
}

// isLocal reports whether a model is served from this machine. Ollama relays
// those whose tag ends in "cloud".
func isLocal(cfg *config.Config, name string) bool {
	provider, id, _ := strings.Cut(name, "/")
	return web.IsLocal(cfg.Providers[provider].BaseURL) && !strings.HasSuffix(id, ":cloud") && !strings.HasSuffix(id, "-cloud")
}

// draftingModel opens the model for a draft. That reads the user's own words and
// no notification, so it need not be local.
func (s *Service) draftingModel(ctx context.Context, keys model.Env) (*model.Model, error) {
	switch {
	case s.settings().UseModel == config.NoModel:
		return nil, errors.New(`digest.use_model is "never"`)
	case s.chosenModel() == "":
		return nil, errors.New("no model is set; `otomo login` sets one")
	}
	return s.deps.Providers.Open(ctx, s.chosenModel(), keys)
}

// Writer says who writes the digests, and why.
func (s *Service) Writer() string {
	switch name := s.chosenModel(); {
	case s.mayRead(name):
		return name + " writes the digests"
	case name != "" && s.settings().UseModel == config.LocalModel:
		return "the built-in writer makes the digests, because " + name + ` is not on this machine and digest.use_model is "local"`
	}
	return "the built-in writer makes the digests"
}
