package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/model"
	"otomo/internal/panel"
	"otomo/internal/sys/web"
)

const connectTimeout = 20 * time.Second

func (p *panelHost) settingsMethods(t methodTable) {
	handle(t, api.ListSettings, func(ctx context.Context, _ *client, _ api.None) ([]api.SettingsSection, error) {
		var sections []api.Section
		for _, f := range p.features {
			if f.settings != nil {
				sections = append(sections, f.settings(ctx)...)
			}
		}
		return panel.Settings(p.config.Current(), sections), nil
	})
	handle(t, api.ListVoiceSettings, func(context.Context, *client, api.None) ([]api.SettingsSection, error) {
		return panel.VoiceSettings(p.config.Current()), nil
	})
	handleIntent(t, api.SetSetting, p.setSetting)
	handle(t, api.ReloadConfig, func(context.Context, *client, api.None) (api.Message, error) {
		// Features hear of saves from one goroutine, so this poses as a save.
		_ = os.Chtimes(p.dirs.ConfigFile(), time.Now(), time.Now()) // the file is read anew either way
		p.changed(api.StatusTopic)
		return api.Message{Message: "The config is in force."}, p.config.Problem()
	})
	handle(t, api.ClearData, func(ctx context.Context, _ *client, kind api.Named) (api.Message, error) {
		defer p.changed(api.ActivityTopic)
		return api.Message{Message: "Cleared."}, p.clearData(ctx, kind.ID)
	})
	handle(t, api.ConnectProvider, p.connectProvider)
}

func (p *panelHost) setSetting(_ context.Context, s api.Setting) error {
	defer p.changed(api.StatusTopic)
	defer p.changed(api.SettingsTopic)
	return config.Set(p.dirs.ConfigFile(), s.Key, s.Value)
}

func (p *panelHost) clearData(ctx context.Context, kind string) error {
	switch kind {
	case "history":
		return errors.Join(p.chat.Open(ctx, ""), p.history.DeleteAll(ctx))
	case "memory":
		facts, err := p.memory.List(ctx, 0)
		for _, fact := range facts {
			if _, err := p.memory.Forget(ctx, fact.ID); err != nil {
				return err
			}
		}
		return err
	case "activity":
		return p.activity.Clear()
	case "grants":
		grants, err := p.box.Gate.Grants(ctx)
		for _, grant := range grants {
			err = errors.Join(err, p.box.Gate.Revoke(ctx, grant.ID))
		}
		return err
	case "undo":
		return errors.Join(p.box.Journal.Expire(ctx, time.Now().Add(time.Second)), p.db.Scrub(ctx))
	case "scratch":
		return os.RemoveAll(p.dirs.Scratch())
	}
	return fmt.Errorf("there is no data of the kind %q", kind)
}

func (p *panelHost) connectProvider(ctx context.Context, _ *client, login api.ProviderLogin) (list api.ModelList, err error) {
	if !config.IsHarness(login.Provider) { // its first start takes longer, and has a limit of its own
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, connectTimeout)
		defer cancel()
	}
	defer p.changed(api.SettingsTopic)
	login.Key = strings.TrimSpace(login.Key)
	if login.Provider == "" {
		login.Provider, err = p.addProvider(ctx, strings.TrimSpace(login.URL), login.Key)
	}
	if err == nil {
		_, list.Models, err = p.providers.Login(ctx, login.Provider, login.Key, login.Keys.Keys)
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		err = fmt.Errorf("the server did not answer within %v", connectTimeout)
	case err == nil && len(list.Models) == 0:
		err = errors.New("the server answers, but has no models; load one there first")
	}
	return list, err
}

// addProvider writes an endpoint to the config only once it has answered.
func (p *panelHost) addProvider(ctx context.Context, address, key string) (name string, err error) {
	u, err := web.ParseURL(address)
	if err != nil {
		return "", err
	}
	if u.Path == "" || u.Path == "/" {
		u.Path = "/v1"
	}
	cfg := p.config.Current()
	name = panel.ProviderName(cfg, u)
	if _, known := cfg.Providers[name]; known {
		return name, nil
	}
	if _, err := model.New(name, config.Provider{BaseURL: u.String(), API: config.ChatCompletions}, key, connectTimeout).Models(ctx); err != nil {
		return "", err
	}
	return name, p.setSetting(ctx, api.Setting{Key: "providers." + name + ".base_url", Value: u.String()})
}
