package voice

import (
	"slices"
	"testing"

	"otomo/internal/api"
)

func TestOverlappingSpeakersKeepALineEach(t *testing.T) {
	c := &conversation{service: &Service{board: newBoard(func() {})}}
	c.Caption(api.AssistantSpeaks, " The train", true)
	c.Caption(api.UserSpeaks, " Wait,", true)
	c.Caption(api.AssistantSpeaks, " leaves at nine.", false)
	c.Caption(api.UserSpeaks, " which one?", false)
	state, err := c.service.State(t.Context(), 0)
	want := []api.Caption{{Speaker: api.AssistantSpeaks, Text: "The train leaves at nine."}, {Speaker: api.UserSpeaks, Text: "Wait, which one?"}}
	if !slices.Equal(state.Captions, want) {
		t.Errorf("%q, %v", state.Captions, err)
	}
}
