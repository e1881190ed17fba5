// Package await has the ways of waiting that a context can cut short.
package await

import (
	"context"
	"time"
)

// Sleep waits for d, or returns the error of a ctx that ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// A Signal tells the goroutine that receives from it to look again. However
// often it is raised meanwhile, it is received once.
type Signal chan struct{}

// NewSignal returns a Signal that has not been raised.
func NewSignal() Signal { return make(Signal, 1) }

// Raise never waits.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// A Mutex is one that a caller may give up waiting for, because it is held across slow work.
type Mutex chan struct{}

// NewMutex returns an unlocked Mutex.
func NewMutex() Mutex { return make(Mutex, 1) }

// Lock waits for as long as it takes.
func (m Mutex) Lock() { m <- struct{}{} }

// LockContext locks m, or returns the error of a ctx that ends first.
func (m Mutex) LockContext(ctx context.Context) error {
	select {
	case m <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Unlock may be called by any goroutine.
func (m Mutex) Unlock() { <-m }
