package signin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/oauth2"

	"otomo/internal/sys/redact"
	"otomo/internal/sys/text"
	"otomo/internal/sys/web"
)

const (
	requestTimeout = 30 * time.Second
	maxBody        = 1 << 20
)

// withClient gives the oauth2 package our client.
func withClient(ctx context.Context) context.Context {
	client := *web.Client()
	client.Timeout = requestTimeout
	return context.WithValue(ctx, oauth2.HTTPClient, &client)
}

// post sends the forms that the oauth2 package cannot: a refresh that names its
// resource, and a revocation.
func post(ctx context.Context, endpoint string, form url.Values, answer any) error {
	header := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Accept": {"application/json"}}
	return do(ctx, web.Request{Method: http.MethodPost, URL: endpoint, Header: header, Body: []byte(form.Encode())}, answer)
}

func do(ctx context.Context, request web.Request, answer any) error {
	request.Limit, request.Timeout = maxBody, requestTimeout
	res, err := web.Do(ctx, request)
	switch {
	case err != nil:
		return err
	case res.Err() != nil:
		return &oauth2.RetrieveError{Response: &http.Response{Status: res.Err().Error()}, Body: res.Body}
	case answer == nil:
		return nil
	}
	return json.Unmarshal(res.Body, answer)
}

// codeOf returns an OAuth error's code, which OpenAI nests in an object.
func codeOf(err error) string {
	refusal, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok {
		return ""
	}
	said := gjson.GetBytes(refusal.Body, "error")
	return cmp.Or(refusal.ErrorCode, said.Str, said.Get("code").Str)
}

// spent reports whether a refresh token will never work again.
func spent(err error) bool {
	switch codeOf(err) {
	case "invalid_grant", "invalid_refresh_token", "token_expired", "refresh_token_expired", "refresh_token_invalidated", "refresh_token_reused":
		return true
	}
	return false
}

// explain words a server's refusal in one line, without the secret that was sent.
func explain(err error, secret string) error {
	refusal, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok {
		return err
	}
	said := gjson.ParseBytes(refusal.Body)
	return refused(codeOf(err), cmp.Or(said.Get("error_description").Str, said.Get("error.message").Str, refusal.Response.Status), secret)
}

func refused(code, description, secret string) error {
	switch code {
	case "access_denied":
		return errors.New("the sign-in was declined")
	case "expired_token":
		return context.DeadlineExceeded
	}
	said := strings.Trim(code+": "+description, ": ")
	if secret != "" {
		said = strings.ReplaceAll(said, secret, redact.Mark)
	}
	return fmt.Errorf("the sign-in server refused: %s", text.Line(redact.Credentials(said), 300))
}
