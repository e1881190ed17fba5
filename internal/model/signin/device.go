package signin

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"golang.org/x/oauth2"

	"otomo/internal/config"
	"otomo/internal/sys/text"
	"otomo/internal/sys/web"
)

// byDeviceCode is the flow of RFC 8628.
func (a *Accounts) byDeviceCode(ctx context.Context, name string, p config.Provider, show func(Prompt)) (record, error) {
	for _, needed := range [][2]string{{"client_id", p.ClientID}, {"device_url", p.DeviceURL}, {"token_url", p.TokenURL}} {
		if needed[1] == "" {
			return record{}, fmt.Errorf("signing in with a code needs providers.%s.%s in config.toml", name, needed[0])
		}
	}
	app := oauth2.Config{
		ClientID: p.ClientID, Scopes: strings.Fields(p.Scope),
		Endpoint: oauth2.Endpoint{DeviceAuthURL: p.DeviceURL, TokenURL: p.TokenURL, AuthStyle: oauth2.AuthStyleInParams},
	}
	device, err := app.DeviceAuth(ctx, oauth2.SetAuthURLParam("referrer", "otomo"))
	if err != nil {
		return record{}, explain(err, "")
	}
	page, err := web.ParseURL(cmp.Or(device.VerificationURIComplete, device.VerificationURI))
	if err != nil {
		return record{}, fmt.Errorf("the sign-in server names no page to open: %w", err)
	}
	device.Interval = min(max(device.Interval, 0), int64(Patience.Seconds()))
	show(Prompt{URL: page.String(), Code: text.Line(device.UserCode, 40)})
	token, err := app.DeviceAccessToken(ctx, device)
	if err != nil {
		return record{}, explain(err, device.DeviceCode)
	}
	return record{ClientID: p.ClientID, TokenURL: p.TokenURL, RevokeURL: p.RevokeURL}.with(token, a.now()), nil
}
