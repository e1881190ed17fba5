package daemon

import (
	"context"
	"errors"

	"otomo/internal/api"
	"otomo/internal/clip/companion"
	"otomo/internal/sys/ledger"
	"otomo/internal/sys/text"
)

func (d *daemon) browsers() companion.Machine {
	return companion.Machine{Dirs: d.dirs, Runner: d.box.Runner}
}

func (h *clipHost) browserMethods(t methodTable) {
	handle(t, api.JoinRelay, func(_ context.Context, c *client, b api.Browser) (api.None, error) {
		h.relays.Join(c.life, b.PID, c.emit)
		return api.None{}, nil
	})
	handle(t, api.AnswerPage, func(_ context.Context, c *client, message api.Query) (api.None, error) {
		return api.None{}, h.relays.Answer(c.life, message.Text)
	})
	handleGet(t, api.GetCompanion, func(context.Context) ([]api.BrowserTip, error) {
		plan, err := h.browsers().Plan(ledger.Options{})
		if err != nil {
			return nil, err
		}
		return h.browsers().Tips(plan), nil
	})
}

// browserOutdated reports that an install would change something: Otomo has been
// updated, a browser added, or a flags file reset.
func (h *clipHost) browserOutdated() bool {
	plan, err := h.browsers().Plan(ledger.Options{})
	return err == nil && plan.Writes() > 0
}

func (h *clipHost) browserSettings(context.Context) []api.Section {
	install := api.Row{
		Label: "Browser companion", Help: "Clip one element of a page, on the sites that you enable",
		Button: "Install", Method: string(api.Install), Params: api.InstallRequest{What: companion.Name},
	}
	rows := []api.Row{install}
	if h.browsers().Installed() {
		remove := install
		remove.Button, remove.Params = "Remove", api.InstallRequest{What: companion.Name, Remove: true}
		remove.Confirm = "Take the extension and its relay out of every browser?"
		rows = []api.Row{remove, {Label: "Finish setting up", Help: "What is left to do in each browser", Page: "browser"}}
		if h.browserOutdated() {
			install.Label, install.Help, install.Button = "Out of date", "Otomo or your browsers have changed", "Update"
			rows = append(rows, install)
		}
	}
	return []api.Section{{Title: "Clips", Rows: rows}}
}

func (h *clipHost) probeBrowser(context.Context) (string, error) {
	switch {
	case !h.browsers().Installed():
		return "", errors.New("not installed")
	case h.browserOutdated():
		return "", errors.New("out of date")
	}
	return text.Count(h.relays.Count(), "browser") + " connected", nil
}
