// Package page reads a web page as text: its main content, with its links.
package page

import (
	"bytes"
	"context"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"otomo/internal/sys/text"
	"otomo/internal/sys/web"
)

const (
	maxBytes = 4 << 20
	// maxMarkdown bounds what links, made absolute, can grow a page to.
	maxMarkdown = 2 << 20
	timeout     = 20 * time.Second
)

// A Page is what a reader would take from a document.
type Page struct {
	// URL is where it was found, after redirects.
	URL   *url.URL
	Title string
	// Dated is when it says that it was last published or changed, or zero.
	Dated time.Time
	// Text has a line for each paragraph, item or row. Markdown adds headings, lists and links.
	Text, Markdown string
	// Cut says that the document goes on past what was read.
	Cut bool
}

// Fetch reads the page at an address. follow is as in [web.Request].
func Fetch(ctx context.Context, public web.Public, address string, follow func(*url.URL) error) (*Page, error) {
	res, err := public.Do(ctx, web.Request{
		URL: address, Header: http.Header{"Accept": {"text/html, text/*;q=0.9, */*;q=0.5"}},
		Limit: maxBytes, Cut: true, Timeout: timeout, Follow: follow,
	})
	if err == nil {
		err = res.Err()
	}
	if err != nil {
		return nil, err
	}
	p, err := Parse(res.Body, res.Header.Get("Content-Type"), res.URL)
	if err != nil {
		return nil, err
	}
	p.Cut = p.Cut || res.Cut
	return p, nil
}

// Parse reads HTML, or any other text as it is, in time that grows only with its length.
func Parse(body []byte, contentType string, at *url.URL) (*Page, error) {
	kind, _, _ := mime.ParseMediaType(contentType) // a bad parameter still leaves the type
	if kind == "" || kind == "application/octet-stream" {
		kind, _, _ = strings.Cut(http.DetectContentType(body), ";")
	}
	ends := func(suffix string) bool { return strings.HasSuffix(kind, suffix) }
	if !strings.HasPrefix(kind, "text/") && !ends("json") && !ends("xml") && !ends("yaml") && !ends("toml") && !ends("javascript") {
		return nil, fmt.Errorf("%s sent %s, which is not text; open it in a browser", at.Host, text.Line(kind, 60))
	}
	source, err := decode(body, contentType)
	if err != nil {
		return nil, err
	}
	p := &Page{URL: at}
	if kind == "text/html" || kind == "application/xhtml+xml" {
		p.readHTML(source)
	} else {
		p.Text = strings.TrimSpace(text.Clean(string(source)))
		p.Markdown = p.Text
	}
	if p.Text == "" {
		return nil, fmt.Errorf("the page at %s has no text, or needs JavaScript to show it", at.Host)
	}
	return p, nil
}

func decode(body []byte, contentType string) (decoded []byte, err error) {
	encoding, name, certain := charset.DetermineEncoding(body, contentType)
	// The guess looks at the first kilobyte alone, and the last character may have been cut.
	isUTF8 := !certain && name == "windows-1252" && (utf8.Valid(body) || len(body) == maxBytes && len(bytes.ToValidUTF8(body, nil)) > maxBytes-utf8.UTFMax)
	if decoded = body; !isUTF8 {
		decoded, err = encoding.NewDecoder().Bytes(body)
	}
	return bytes.TrimPrefix(decoded, []byte("\ufeff")), err
}

// ParseTime reads a date as pages and search engines write it, or returns zero.
func ParseTime(s string) time.Time {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", time.DateTime, time.DateOnly} {
		if t, err := time.Parse(layout, strings.TrimSpace(s)); err == nil {
			return t
		}
	}
	return time.Time{}
}

// Split cuts text into parts of at most size bytes, between lines or words where it can.
func Split(s string, size int) (parts []string) {
	for len(s) > size {
		end := strings.LastIndexByte(s[:size], '\n') + 1
		if end < size/2 {
			end = strings.LastIndexByte(s[:size], ' ') + 1
		}
		if end < size/2 {
			end = size
			for !utf8.RuneStart(s[end]) {
				end--
			}
		}
		parts, s = append(parts, s[:end]), s[end:]
	}
	return append(parts, s)
}
