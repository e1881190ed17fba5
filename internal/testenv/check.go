package testenv

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// Must stops the test at an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Value is [Must] for a call that also returns a value: Value(f())(t).
func Value[T any](v T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		Must(t, err)
		return v
	}
}

// Contains checks that got, as it prints, holds each part, but none that is written after a "!".
func Contains(t testing.TB, got any, parts ...string) {
	t.Helper()
	shown := show(got)
	for _, part := range parts {
		if unwanted, ok := strings.CutPrefix(part, "!"); ok {
			Lacks(t, shown, unwanted)
		} else if !strings.Contains(shown, part) {
			t.Errorf("%q is not in:\n%.4000s", part, shown)
		}
	}
}

// Lacks checks that got, as it prints, holds none of the parts.
func Lacks(t testing.TB, got any, parts ...string) {
	t.Helper()
	shown := show(got)
	for _, part := range parts {
		if strings.Contains(shown, part) {
			t.Errorf("%q is in:\n%.4000s", part, shown)
		}
	}
}

func show(v any) string {
	switch v.(type) {
	case []byte, json.RawMessage:
		return fmt.Sprintf("%s", v)
	}
	return fmt.Sprintf("%+v", v)
}
