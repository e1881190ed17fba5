package connector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"otomo/internal/digest/source/document"
	"otomo/internal/sys/web"
)

const (
	maxRequests    = 20
	maxAnswer      = 4 << 20
	requestTimeout = 15 * time.Second
)

// A fetcher makes a request that has been allowed.
type fetcher func(context.Context, web.Request) (*web.Response, error)

type request struct {
	Type    string            `json:"type"`
	Method  string            `json:"method"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`
	Body    string            `json:"body"`
}

// A response has the status 0 and an Error if no answer came.
type response struct {
	Type    string            `json:"type"`
	Status  int               `json:"status"`
	Headers map[string]string `json:"headers"`
	Body    string            `json:"body"`
	Error   string            `json:"error,omitempty"`
}

// request makes the request on a line. An error is a breach of the rules, which ends the run.
func (r *run) request(ctx context.Context, line []byte) (response, error) {
	if r.requests++; r.requests > maxRequests {
		return response{}, fmt.Errorf("it was stopped, since it made more than %d requests", maxRequests)
	}
	allowed, err := r.allow(line)
	if err != nil {
		return response{}, fmt.Errorf("it was stopped, since %w", err)
	}
	answer := response{Type: "response", Headers: map[string]string{}}
	res, err := r.fetch(ctx, allowed)
	if err != nil {
		answer.Error = err.Error()
		return answer, nil
	}
	for name, values := range res.Header {
		answer.Headers[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	_, charset, _ := strings.Cut(res.Header.Get("Content-Type"), "charset=")
	answer.Status, answer.Body = res.Status, string(document.UTF8(res.Body, strings.Trim(charset, `"`)))
	return answer, nil
}

func (r *run) allow(line []byte) (web.Request, error) {
	var asked request
	if err := decode(line, &asked); err != nil {
		return web.Request{}, fmt.Errorf("its request is not valid: %w", err)
	}
	allowed := web.Request{
		Method: strings.ToUpper(cmp.Or(asked.Method, http.MethodGet)), URL: asked.URL, Header: http.Header{}, Body: []byte(asked.Body),
		Limit: maxAnswer, Timeout: requestTimeout, Follow: web.Stay,
	}
	u, err := web.ParseHTTPS(asked.URL)
	switch {
	case err != nil: // which may quote a key in the address
		return allowed, errors.New("it asked for an address that is not https, or not percent-encoded")
	case !slices.Contains(r.hosts(r.query.Values), strings.TrimSuffix(u.Host, ":443")):
		return allowed, fmt.Errorf("it asked for %s, which is not among its hosts", u.Host)
	case allowed.Method != http.MethodGet && allowed.Method != http.MethodPost:
		return allowed, fmt.Errorf("it asked for the method %.20q, and only GET and POST are allowed", allowed.Method)
	}
	for name, value := range asked.Headers {
		// These could steer a request to another site or verb, or change how it is framed.
		lower := strings.ToLower(name)
		if slices.Contains([]string{"host", "connection", "upgrade", "te", "transfer-encoding", "content-length", "accept-encoding", "forwarded"}, lower) ||
			strings.HasPrefix(lower, "proxy-") || strings.HasPrefix(lower, "x-forwarded-") || strings.HasPrefix(lower, "x-http-method") || lower == "x-method-override" {
			return allowed, fmt.Errorf("it set the header %.40q, which is not allowed", name)
		}
		allowed.Header.Set(name, value)
	}
	return allowed, nil
}
