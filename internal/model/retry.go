package model

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strconv"
	"sync"
	"time"
)

const (
	maxRetries = 4
	firstWait  = 500 * time.Millisecond
	maxWait    = 2 * time.Minute
	// farOff stands for any longer wait, which a Duration might not hold.
	farOff = 365 * 24 * time.Hour
)

// pause waits until the next attempt, or returns the error that ends the request.
func pause(ctx context.Context, failure *Error, retries int, notify func(time.Duration, error)) error {
	if !failure.transient || retries == maxRetries {
		return failure
	}
	wait := failure.wait
	if !failure.told {
		wait = firstWait << retries
		wait -= rand.N(wait / 4)
	}
	if wait > maxWait {
		failure.add(fmt.Sprintf("it asks to wait %s before trying again", wait.Round(time.Second)))
		return failure
	}
	if notify != nil {
		notify(wait, failure)
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(wait):
		return nil
	}
}

// retryAfter returns the wait that a response asks for, if it asks for one.
func retryAfter(h http.Header, now time.Time) (time.Duration, bool) {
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

var tryAgain = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`try again in ((?:[\d.]+(?:ms|[smh]))+)\b`) })

// waitIn returns the wait that an error's words ask for. One inside a stream has no header.
func waitIn(said string) (time.Duration, bool) {
	found := tryAgain().FindStringSubmatch(said)
	if found == nil {
		return 0, false
	}
	wait, err := time.ParseDuration(found[1])
	return wait, err == nil
}

func parseWait(s string, unit time.Duration) (time.Duration, bool) {
	if n, err := strconv.ParseFloat(s, 64); err == nil && n >= 0 {
		return time.Duration(min(n*float64(unit), float64(farOff))), true
	}
	return 0, false
}
