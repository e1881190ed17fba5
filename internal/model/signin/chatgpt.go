package signin

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"golang.org/x/oauth2"

	"otomo/internal/config"
)

const (
	// newClient asks ChatGPT to register this installation, and to issue it an id.
	newClient = "dynamic_agent_client"
	planScope = "chatgpt.tokens.use.direct"
	callback  = "/auth/callback"
)

// inBrowser is Sign in with ChatGPT: an authorisation code with PKCE, returned to a loopback port.
func (a *Accounts) inBrowser(ctx context.Context, name string, p config.Provider, show func(Prompt)) (record, error) {
	var r record
	var declined bool
	if err := a.change(ctx, name, func(known record) record {
		known.Host, declined = cmp.Or(known.Host, uuid.New().URN()), known.Declined
		// A registration is one account's, and the browser may show a refusal that never comes
		// back. So one that is not in use is given up, unless this sign-in succeeds with it.
		if r = known.signedOut(); known.Access == "" {
			known.ClientID = ""
		}
		return known
	}); err != nil {
		return r, err
	}
	issuer := strings.TrimSuffix(p.Issuer, "/")
	r.TokenURL, r.RevokeURL = issuer+"/api/accounts/oauth/token", issuer+"/api/accounts/oauth/revoke"
	r.Resource = strings.TrimSuffix(p.BaseURL, "/")

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return r, fmt.Errorf("listening for the browser: %w", err)
	}
	app := oauth2.Config{
		ClientID: cmp.Or(r.ClientID, newClient), RedirectURL: "http://" + listener.Addr().String() + callback,
		Scopes:   []string{"openid", "profile", "email", "offline_access", "resource.invoke", planScope},
		Endpoint: oauth2.Endpoint{AuthURL: issuer + "/api/accounts/authorize", TokenURL: r.TokenURL, AuthStyle: oauth2.AuthStyleInParams},
	}
	state, nonce, verifier := rand.Text(), rand.Text(), oauth2.GenerateVerifier()
	resource := oauth2.SetAuthURLParam("resource", r.Resource)
	options := []oauth2.AuthCodeOption{
		resource, oauth2.S256ChallengeOption(verifier), oauth2.SetAuthURLParam("nonce", nonce), oauth2.SetAuthURLParam("ext_agent_host_id", r.Host),
	}
	if r.ClientID == "" {
		options = append(options, oauth2.SetAuthURLParam("agent_name_hint", "Otomo"))
	} else if declined { // or the earlier answer would stand, and the user not be asked
		options = append(options, oauth2.SetAuthURLParam("prompt", "consent"))
	}
	show(Prompt{URL: app.AuthCodeURL(state, options...)})

	err = awaitBrowser(ctx, listener, state, func(answer url.Values) (err error) {
		if app.ClientID, err = issuedClient(answer, r.ClientID); err != nil {
			return err
		}
		// A new registration stands even if the rest fails, and the next try should reuse it.
		if r.ClientID == "" {
			r.ClientID = app.ClientID
			if err := a.change(ctx, name, func(record) record { return r.signedOut() }); err != nil {
				return err
			}
		}
		token, err := app.Exchange(ctx, answer.Get("code"), resource, oauth2.VerifierOption(verifier))
		if codeOf(err) == "invalid_grant" {
			return errors.New("this account's ChatGPT plan cannot be used in other apps, or the sign-in took too long; it needs Plus or Pro")
		} else if err != nil {
			return explain(err, answer.Get("code"))
		}
		if scope, _ := token.Extra("scope").(string); !slices.Contains(strings.Fields(scope), planScope) {
			return errors.Join(errors.New("the use of your ChatGPT plan was not allowed; sign in again, and allow it"),
				a.change(ctx, name, func(known record) record {
					known.ClientID, known.Declined = r.ClientID, true
					return known
				}))
		}
		idToken, _ := token.Extra("id_token").(string)
		r = r.with(token, a.now())
		if r.Email, err = identify(ctx, idToken, expected{issuer, r.ClientID, nonce, a.now()}); err != nil {
			return fmt.Errorf("checking who signed in: %w", err)
		}
		return nil
	})
	return r, err
}

// issuedClient returns the client id that the browser's answer is for.
func issuedClient(answer url.Values, known string) (string, error) {
	id := cmp.Or(answer.Get("client_id"), known)
	switch {
	case answer.Has("error"):
		return "", refused(answer.Get("error"), answer.Get("error_description"), "")
	case id == "" || id == newClient || answer.Get("code") == "":
		return "", errors.New("the sign-in came back incomplete; start it again")
	case known != "" && id != known:
		return "", errors.New("the sign-in came back for another app; start it again")
	}
	return id, nil
}

// awaitBrowser passes the first answer that carries state to finish, tells the
// browser how that went, and closes the listener. Other requests change nothing.
func awaitBrowser(ctx context.Context, listener net.Listener, state string, finish func(url.Values) error) error {
	answers, outcome, over := make(chan url.Values), make(chan error, 1), make(chan struct{})
	server := &http.Server{ReadHeaderTimeout: requestTimeout, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.Header().Set("Cache-Control", "no-store")
		if r.URL.Path == callback && subtle.ConstantTimeCompare([]byte(r.URL.Query().Get("state")), []byte(state)) == 1 {
			select {
			case answers <- r.URL.Query():
				if err := <-outcome; err != nil {
					http.Error(w, "Otomo is not signed in: "+err.Error()+".", http.StatusBadRequest)
				} else {
					_, _ = io.WriteString(w, "Otomo is signed in. You can close this tab.\n") // it may be closed already
				}
				return
			case <-over:
			}
		}
		http.Error(w, "This is not the sign-in that Otomo is waiting for.", http.StatusNotFound)
	})}
	go func() { _ = server.Serve(listener) }() // it ends with Close
	defer server.Close()
	defer listener.Close() // Serve may not have begun
	select {
	case answer := <-answers:
		close(over)
		err := finish(answer)
		outcome <- err
		farewell, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_ = server.Shutdown(farewell) // a browser's spare connection is not waited for
		return err
	case <-ctx.Done():
		close(over)
		return ctx.Err()
	}
}
