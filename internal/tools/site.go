package tools

import (
	"net/url"
	"strings"

	"otomo/internal/sys/web"
)

// Site reads an address as people write it, for a browser to open.
func Site(given string) (*url.URL, error) {
	raw := strings.TrimSpace(given)
	// People leave out the scheme of "example.org/page" and "localhost:3000".
	authority, _, _ := strings.Cut(raw, "/")
	host, port, hasPort := strings.Cut(authority, ":")
	switch {
	case hasPort && (port == "" || strings.Trim(port, "0123456789") != ""), strings.HasPrefix(host, "-"):
	case host == "localhost" || host == "127.0.0.1":
		raw = "http://" + raw
	case strings.Contains(strings.Trim(host, "."), "."):
		raw = "https://" + raw
	}
	// The session's launcher would put a variable's value in place of "${NAME}".
	u, err := web.ParseURL(strings.ReplaceAll(raw, "${", "$%7B"))
	if err != nil {
		return nil, &Error{Message: err.Error(), Fields: map[string]any{"unresolved": "url", "reason": "not_found"}}
	}
	return u, nil
}
