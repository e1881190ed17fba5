package model

import (
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"sync"
	"time"

	"otomo/internal/sys/await"
)

const (
	maxRetries = 4
	firstWait  = 500 * time.Millisecond
	maxWait    = 2 * time.Minute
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
	return await.Sleep(ctx, wait)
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
