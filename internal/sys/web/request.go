package web

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
)

// UserAgent is how Otomo names itself.
const UserAgent = "Otomo"

const defaultTimeout = 30 * time.Second

// A Request is one exchange, bounded in size and time.
type Request struct {
	// Method is GET if empty.
	Method string
	URL    string
	// Header and Body go to the URL's own host only, wherever it redirects.
	Header http.Header
	Body   []byte
	// Unless makes the request conditional: the status is 304 if that version still stands.
	Unless Version
	// Limit is the most bytes that the answer may have once it is decompressed.
	Limit int64
	// Cut keeps the start of a longer answer, which is otherwise an error.
	Cut bool
	// Timeout covers every redirect and the whole body. Zero means 30 seconds.
	Timeout time.Duration
	// Follow is asked before each redirect is followed. Its error ends the request,
	// but [Stay] makes the redirect itself the answer. Nil follows up to five.
	Follow func(to *url.URL) error
}

// Stay is a [Request.Follow] that follows no redirect.
func Stay(*url.URL) error { return http.ErrUseLastResponse }

// A Version is how a server names one state of a document. The zero Version names none.
type Version struct {
	ETag         string `json:"etag,omitempty"`
	LastModified string `json:"last_modified,omitempty"`
}

// A Response is a server's answer, read to its end.
type Response struct {
	Status int
	Header http.Header
	// URL is where the answer came from, after redirects.
	URL  *url.URL
	Body []byte
	// Cut says that Body is only the start.
	Cut bool
}

// Version returns what a later [Request.Unless] should be.
func (r *Response) Version() Version {
	return Version{r.Header.Get("ETag"), r.Header.Get("Last-Modified")}
}

// Err returns an error unless the status is one of success. 304 is not.
func (r *Response) Err() error {
	if r.Status/100 == 2 {
		return nil
	}
	return fmt.Errorf("%s answered %d %s", r.URL.Host, r.Status, http.StatusText(r.Status))
}

// Do makes a request with [Client], to an endpoint that the user configured.
// Follow is not asked: no redirect leaves the origin.
func Do(ctx context.Context, r Request) (*Response, error) { return r.send(ctx, Client()) }

func (r Request) send(ctx context.Context, client *http.Client) (*Response, error) {
	u, err := ParseURL(r.URL)
	if err != nil {
		return nil, err
	}
	timeout := cmp.Or(r.Timeout, defaultTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("%s did not answer within %v", u.Host, timeout))
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, r.Method, u.String(), bytes.NewReader(r.Body))
	if err != nil {
		return nil, err
	}
	for name, values := range r.Header {
		req.Header[http.CanonicalHeaderKey(name)] = values
	}
	for name, value := range map[string]string{"User-Agent": UserAgent, "If-None-Match": r.Unless.ETag, "If-Modified-Since": r.Unless.LastModified} {
		if value != "" && req.Header.Get(name) == "" {
			req.Header.Set(name, value)
		}
	}
	res, err := client.Do(req)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	defer res.Body.Close()
	body, err := io.ReadAll(io.LimitReader(res.Body, r.Limit+1))
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), fmt.Errorf("the answer from %s broke off: %w", u.Host, err))
	}
	cut := int64(len(body)) > r.Limit
	if cut && !r.Cut {
		return nil, fmt.Errorf("the answer from %s is larger than %d KiB", u.Host, r.Limit>>10)
	}
	return &Response{res.StatusCode, res.Header, res.Request.URL, body[:min(int64(len(body)), r.Limit)], cut}, nil
}
