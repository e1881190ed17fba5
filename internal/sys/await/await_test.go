package await

import (
	"context"
	"errors"
	"testing"
	"time"
)

func TestAnEndedContextEndsTheWait(t *testing.T) {
	m := NewMutex()
	if err := errors.Join(Sleep(t.Context(), 0), m.LockContext(t.Context())); err != nil {
		t.Fatal(err)
	}
	ended, end := context.WithCancel(t.Context())
	end()
	for _, err := range []error{Sleep(ended, time.Hour), m.LockContext(ended)} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
	m.Unlock()
	m.Lock()
}

func TestASignalIsReceivedOnce(t *testing.T) {
	s := NewSignal()
	s.Raise()
	s.Raise()
	if <-s; len(s) != 0 {
		t.Error("it is still raised")
	}
}
