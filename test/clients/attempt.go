package clients

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
)

const attempts = 3

// Try runs a scenario until it passes, at most three times. The agents have races of
// their own: on a busy machine they drop the output of a command that ends at once, or
// give up on a hook. A fault of ours fails every attempt.
func Try(t *testing.T, scenario func(testing.TB)) {
	for n := 1; n < attempts; n++ {
		a := &attempt{TB: t}
		faults := a.run(scenario)
		if faults == nil {
			return
		}
		t.Logf("attempt %d failed: %s", n, strings.Join(faults, "\n"))
	}
	scenario(t)
}

// An attempt is a test whose failures are only noted.
type attempt struct {
	testing.TB
	ctx context.Context

	mu       sync.Mutex
	faults   []string
	cleanups []func()
}

// stopped is what [attempt.Fatal] panics with.
type stopped struct{}

func untilStopped(f func()) {
	defer func() {
		if fault := recover(); fault != nil && fault != (stopped{}) {
			panic(fault)
		}
	}()
	f()
}

func (a *attempt) run(scenario func(testing.TB)) (faults []string) {
	ctx, cancel := context.WithCancel(a.TB.Context())
	a.ctx = ctx
	defer func() { // a skip comes this way too
		cancel()
		for _, cleanup := range slices.Backward(a.cleanups) {
			untilStopped(cleanup)
		}
		a.mu.Lock()
		defer a.mu.Unlock()
		faults = slices.Clone(a.faults)
	}()
	untilStopped(func() { scenario(a) })
	return nil
}

func (a *attempt) Context() context.Context { return a.ctx }

func (a *attempt) Cleanup(f func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.cleanups = append(a.cleanups, f)
}

func (a *attempt) Error(args ...any) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.faults = append(a.faults, fmt.Sprint(args...))
}

func (a *attempt) Errorf(format string, args ...any) { a.Error(fmt.Sprintf(format, args...)) }

func (a *attempt) Fatal(args ...any) {
	a.Error(args...)
	panic(stopped{})
}

func (a *attempt) Fatalf(format string, args ...any) { a.Fatal(fmt.Sprintf(format, args...)) }
