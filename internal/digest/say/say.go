// Package say puts times, lists and buttons into words, so that no client has to.
package say

import (
	"fmt"
	"slices"
	"time"

	"otomo/internal/api"
	"otomo/internal/sys/text"
)

// When names a time as briefly as its distance from now allows, in now's zone.
func When(t, now time.Time) string {
	t = t.In(now.Location())
	switch away := now.Sub(t).Abs(); {
	case t.YearDay() == now.YearDay() && t.Year() == now.Year():
		return t.Format("15:04")
	case away < 6*24*time.Hour:
		return t.Format("Mon 15:04")
	}
	return t.Format("2 Jan 15:04")
}

// Button returns a button that calls a method, after a confirmation if one is given.
func Button[P, R any](label string, method api.Method[P, R], params P, confirm string) api.Row {
	return api.Row{Label: label, Button: label, Method: string(method), Params: params, Confirm: confirm}
}

// OneOf returns an error for the first value that is not among the known ones.
func OneOf[K ~string](what string, values []string, known []K) error {
	for _, value := range values {
		if !slices.Contains(known, K(value)) {
			return fmt.Errorf("%.40q is no %s; use %s", value, what, text.List(Strings(known), "or"))
		}
	}
	return nil
}

// Strings converts names of any type.
func Strings[K ~string](names []K) []string {
	words := make([]string, len(names))
	for i, name := range names {
		words[i] = string(name)
	}
	return words
}
