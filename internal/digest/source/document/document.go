// Package document gets the feeds and calendars that the user added.
package document

import (
	"bytes"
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
	"syscall"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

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

// Get returns the document at a URL or a path. No error holds more of a URL than its host.
func Get(ctx context.Context, public web.Public, location string, unless web.Version) (Document, error) {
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
	res, err := public.Typed(ctx, web.Request{URL: u.String(), Header: header, Unless: unless, Limit: MaxSize})
	if err != nil {
		return Document{}, err
	} else if res.Status == http.StatusNotModified && unless != (web.Version{}) {
		return Document{Version: unless, Unchanged: true}, nil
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

// UTF8 decodes text. A byte order mark decides, then valid UTF-8, since
// servers often mislabel it, then the label, and last Windows-1252.
func UTF8(data []byte, label string) []byte {
	encoding, name := charset.Lookup(label)
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")):
		encoding = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\ufeff")):
		encoding = unicode.UTF8BOM
	case utf8.Valid(data) && name != "iso-2022-jp":
		return data
	case encoding == nil:
		encoding = charmap.Windows1252
	}
	decoded, _ := encoding.NewDecoder().Bytes(data) // what cannot be decoded is replaced
	return decoded
}

// Plain returns the words of some HTML.
func Plain(markup string) string {
	var words strings.Builder
	hidden := false
	for tokens := html.NewTokenizer(strings.NewReader(markup)); ; {
		switch kind := tokens.Next(); kind {
		case html.ErrorToken:
			return strings.Join(strings.Fields(words.String()), " ")
		case html.TextToken:
			if !hidden {
				words.Write(tokens.Text())
			}
		default:
			name, _ := tokens.TagName()
			hidden = kind == html.StartTagToken && (string(name) == "script" || string(name) == "style")
			if !Inline(string(name)) {
				words.WriteByte(' ')
			}
		}
	}
}

// Inline reports whether an HTML element may stand in the middle of a word.
func Inline(name string) bool {
	return slices.Contains([]string{"a", "abbr", "b", "code", "em", "i", "mark", "s", "span", "strong", "sub", "sup", "u", "wbr"}, name)
}
