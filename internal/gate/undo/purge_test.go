package undo_test

import (
	"slices"
	"testing"

	"otomo/internal/gate/undo"
	"otomo/internal/testenv"
	"otomo/internal/tools/toolstest"
)

func TestPurgeDropsATurnAndEveryStepThatHoldsTheText(t *testing.T) {
	journal := toolstest.New(t).Box.Journal
	for turn, step := range map[string]undo.Step{
		"saved it":  {Data: 1},
		"summary":   {Summary: "Remove the cat is called Quetzal.md"},
		"file":      {Data: map[string]any{"Content": []byte("- The cat is called Quetzal\n")}},
		"setting":   {Data: []string{"THE CAT IS CALLED QUETZAL"}},
		"unrelated": {Data: []byte("the cat is out")},
	} {
		testenv.Must(t, journal.Record(t.Context(), "assistant", turn, step))
	}
	testenv.Must(t, journal.Purge(t.Context(), "saved it", "The cat is called Quetzal."))
	testenv.Must(t, journal.Purge(t.Context(), "", "cat"))
	turns, err := journal.Turns(t.Context(), "", 10)
	testenv.Must(t, err)
	var left []string
	for _, turn := range turns {
		left = append(left, turn.ID)
	}
	if !slices.Equal(left, []string{"unrelated"}) {
		t.Errorf("left %q", left)
	}
}
