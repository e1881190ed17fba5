package packs

import (
	"strings"
	"testing"
)

func TestOnlyALinkToAMeetingAtZoomIsOne(t *testing.T) {
	for link, want := range map[string]bool{
		"https://zoom.us/j/1234567890":                              true,
		"  US02WEB.zoom.us/j/12345678901?pwd=abc.1#success  ":       true,
		"https://acme.zoom.us/my/ann.lee":                           true,
		"https://app.zoom.us/wc/123456789/join":                     true,
		"http://zoom.us/j/1234567890":                               false,
		"https://notzoom.us/j/1234567890":                           false,
		"https://zoom.us.evil.example/j/1234567890":                 false,
		"https://zoom.us@evil.example/j/1234567890":                 false,
		`https://evil.example\.zoom.us/j/1234567890`:                false,
		"https://zoom.us:8443/j/1234567890":                         false,
		"https://zoom.us/oauth/authorize?client_id=1":               false,
		"https://zoom.us/j/1234567890/../../oauth":                  false,
		"https://zoom.us/my/..":                                     false,
		"zoommtg://zoom.us/join?confno=1234567890":                  false,
		"https://zoom.us/j/1234567890?" + strings.Repeat("a", 2048): false,
	} {
		if _, err := meeting(link); (err == nil) != want {
			t.Errorf("%.80s: %v", link, err)
		}
	}
}
