package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
)

// Typed makes a request to an address that the user typed, which may be plain
// http or on their own network. A redirect to another host is someone else's
// choice, so it is followed as [Public.Do] would, without the request's headers.
func (p Public) Typed(ctx context.Context, r Request) (*Response, error) {
	own := &http.Client{CheckRedirect: func(next *http.Request, via []*http.Request) error {
		from, to := via[len(via)-1].URL, next.URL
		upgrade := from.Scheme == "http" && to.Scheme == "https" && from.Hostname() == to.Hostname()
		if len(via) > maxRedirects {
			return errors.New("too many redirects")
		} else if !upgrade && (from.Scheme != to.Scheme || from.Host != to.Host) {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	res, err := r.send(ctx, own)
	if err != nil || res.Status/100 != 3 || res.Header.Get("Location") == "" {
		return res, err
	}
	to, err := res.URL.Parse(res.Header.Get("Location"))
	if err != nil {
		return nil, fmt.Errorf("%s redirects to something that is no address", res.URL.Host)
	}
	return p.Do(ctx, Request{URL: to.String(), Unless: r.Unless, Limit: r.Limit, Timeout: r.Timeout})
}
