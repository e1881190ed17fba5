package web

import (
	"net/http"
	"strconv"
	"time"
)

// farOff stands for any longer wait, which a Duration might not hold.
const farOff = 365 * 24 * time.Hour

// RetryAfter returns the wait that a response asks for, if it asks for one.
func RetryAfter(h http.Header, now time.Time) (time.Duration, bool) {
	if wait, ok := parseWait(h.Get("Retry-After-Ms"), time.Millisecond); ok {
		return wait, true
	}
	if wait, ok := parseWait(h.Get("Retry-After"), time.Second); ok {
		return wait, true
	}
	until, err := http.ParseTime(h.Get("Retry-After"))
	if err != nil {
		return 0, false
	}
	// The date is by the server's clock, which ours may not agree with.
	if sent, err := http.ParseTime(h.Get("Date")); err == nil {
		now = sent
	}
	return max(0, until.Sub(now)), true
}

func parseWait(s string, unit time.Duration) (time.Duration, bool) {
	if n, err := strconv.ParseFloat(s, 64); err == nil && n >= 0 {
		return time.Duration(min(n*float64(unit), float64(farOff))), true
	}
	return 0, false
}
