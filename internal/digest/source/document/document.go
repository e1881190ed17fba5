// Package document gets the feeds and calendars that the user added.
package document

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"otomo/internal/digest/say"
	"otomo/internal/digest/source"
	"otomo/internal/sys/rescue"
	"otomo/internal/sys/web"
)

// MaxSize bounds a document.
const MaxSize = 32 << 20

// Permissions are those of a source that reads documents.
func Permissions(kind string) []string {
	return []string{
		"Fetches each " + kind + " that you add, from its own host and any public https host that it redirects to. Reads the files that you add.",
		"Keeps each address in the keyring, and shows only its host.",
	}
}

// A Document is a file, or a server's answer.
type Document struct {
	Body []byte
	// Charset is what the server called its encoding.
	Charset string
	// Site is the front page of where it came from, or nil for a file.
	Site    *url.URL
	Version web.Version
	// Unchanged says that the version that was named still stands, so there is no Body.
	Unchanged bool
}

// A Getter gets documents, and leaves a server alone for as long as it has asked.
type Getter struct {
	Public web.Public
	busy   sync.Map // until when, by host
}

// Get returns the document at a URL or a path. No error holds more of a URL than its host.
func (g *Getter) Get(ctx context.Context, now time.Time, location string, unless web.Version) (Document, error) {
	if filepath.IsAbs(location) {
		body, err := readFile(location)
		return Document{Body: body}, err
	}
	u, err := url.Parse(location)
	if err != nil || location == "" {
		return Document{}, errors.New("the keyring no longer holds its address; remove it and add it again")
	}
	header := http.Header{"Connection": {"close"}} // the next request is minutes away
	if u.User != nil {
		password, _ := u.User.Password()
		header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password)))
	}
	if u.User = nil; !valid(u) {
		return Document{}, errors.New("its address holds a character that must be percent-encoded")
	}
	waiting, _ := g.busy.Load(u.Host)
	if until, _ := waiting.(time.Time); until.After(now) {
		return Document{}, fmt.Errorf("%s has asked to be left alone until %s", u.Host, say.When(until, now))
	}
	res, err := g.Public.Typed(ctx, web.Request{URL: u.String(), Header: header, Unless: unless, Limit: MaxSize})
	switch {
	case err != nil:
		return Document{}, err
	case res.Status == http.StatusNotModified && unless != (web.Version{}):
		return Document{Version: unless, Unchanged: true}, nil
	case res.Status == http.StatusTooManyRequests || res.Status == http.StatusServiceUnavailable:
		wait, _ := web.RetryAfter(res.Header, now) // none is 0
		g.busy.Store(u.Host, now.Add(min(wait, 24*time.Hour)))
	}
	_, params, _ := mime.ParseMediaType(res.Header.Get("Content-Type"))
	return Document{Body: res.Body, Charset: params["charset"], Site: &url.URL{Scheme: res.URL.Scheme, Host: res.URL.Host, Path: "/"}, Version: res.Version()}, res.Err()
}

func valid(u *url.URL) bool {
	_, err := web.ParseURL(u.String())
	return err == nil
}

func readFile(path string) ([]byte, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a pipe must not hang it
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file", path)
	} else if info.Size() > MaxSize {
		return nil, fmt.Errorf("%s is larger than %d MiB", path, MaxSize>>20)
	}
	return io.ReadAll(io.LimitReader(f, MaxSize))
}

// Each reads every address, a few at a time. The error names each that failed.
func Each[T any](addresses []source.Address, read func(source.Address) (T, error)) ([]T, error) {
	const atOnce = 8
	results, failures := make([]T, len(addresses)), make([]string, len(addresses))
	var reading errgroup.Group
	reading.SetLimit(atOnce)
	for i, a := range addresses {
		reading.Go(func() (err error) {
			defer func() {
				if err != nil {
					failures[i] = a.Label + ": " + err.Error()
				}
			}()
			defer rescue.Into(&err)
			results[i], err = read(a)
			return err
		})
	}
	if reading.Wait() == nil {
		return results, nil
	}
	return results, errors.New(strings.Join(slices.DeleteFunc(failures, func(s string) bool { return s == "" }), "; "))
}
