package model

import (
	"fmt"
	"strings"
	"testing"
)

func TestHundredsOfModelsBuryNoOtherProviders(t *testing.T) {
	var all []string
	for i := range 504 {
		all = append(all, fmt.Sprint("a/", i))
	}
	got := strings.Join(Shortlist(append(all, "b/x"), []string{"", "a/400", "gone/x", "a/1", "a/400"}), " ")
	if want := "a/400 a/1 a/0 a/2 a/3 a/4 a/5 b/x"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
