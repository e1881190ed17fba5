//go:build desktop

package voice

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"otomo/internal/api"
	"otomo/internal/model/modeltest"
	"otomo/internal/voice/pcm"
	"otomo/test/product"
)

func (d *desktop) awaitWake(state string) {
	d.t.Helper()
	product.Eventually(d.t, "the wake phrase is "+state, func() bool { return d.state().Wake == state })
}

// wakes plays a sound, and reports whether a conversation began by some time after it.
func (d *desktop) wakes(sound []int16, patience time.Duration) bool {
	d.awaitWake("listening")
	cursor := api.VoiceCursor{After: d.state().Revision}
	d.Play(sound)
	ctx, cancel := context.WithTimeout(d.t.Context(), patience)
	defer cancel()
	state, err := api.GetVoice.Call(ctx, d.panel, cursor)
	if err != nil {
		return false
	}
	d.t.Logf("%s, wake %s", state.Phase, state.Wake)
	product.Eventually(d.t, "a conversation", func() bool { return d.state().Phase != api.VoiceIdle })
	return true
}

func TestTheWakePhraseIsHeardInNineOfTenRecordings(t *testing.T) {
	d := newDesktop(t, "voice.wake.enabled = true")
	var recordings [][]int16
	for _, speaker := range []string{"john", "ljspeech"} {
		recordings = slices.Concat(recordings, d.record(speaker, "1", "Hey Otomo.", "Hey, Otomo!", "Hey Otomo?"), d.record(speaker, "1.2", "Hey Otomo.", "Hey, Otomo!"))
	}
	heard := 0
	for i, recording := range recordings {
		if d.wakes(recording, 30*time.Second) {
			heard++
			d.OK("voice", "cancel")
		} else {
			t.Logf("recording %d was missed; Whisper makes it %q", i, d.transcribe(recording))
		}
	}
	if t.Logf("heard in %d of %d", heard, len(recordings)); heard < 9 {
		t.Fail()
	}
}

func TestAQuestionMayFollowTheWakePhraseInOneBreath(t *testing.T) {
	d := newDesktop(t, "voice.wake.enabled = true")
	d.model.Script(modeltest.Say("It is nine o'clock."))
	if !d.wakes(d.record("ljspeech", "1", "Hey Otomo, what time is it in London?")[0], time.Minute) {
		t.Fatal("it did not wake")
	}
	if d.await(api.VoiceAnswered); !strings.HasPrefix(d.questions()[0], "what time") {
		t.Error(d.questions())
	}
}

func TestTheWakePhraseLetsGoOfAMutedMicrophone(t *testing.T) {
	d := newDesktop(t, "voice.wake.enabled = true")
	d.awaitWake("listening")
	d.Mute(true)
	d.awaitWake("paused")
	if nodes := strings.Join(d.Nodes(), " "); strings.Contains(nodes, "otomo") {
		t.Error(nodes)
	}
	d.Mute(false)
	d.awaitWake("listening")
}

func TestTenMinutesOfOtherSpeechNeverWake(t *testing.T) {
	d := newDesktop(t, "voice.wake.enabled = true")
	openings := []string{
		"Hey Tom,", "Hey, tomorrow", "A tomato is fine, but", "Hey Otto,", "They told me that", "Okay, so", "Hey, automatically",
		"Hello Tomo,", "Hey, oh no,", "The Ottoman is here, and", "Hey Thomas,", "In the autumn", "Hey, you two,", "I asked Otomo whether",
	}
	endings := []string{
		"the train to the coast leaves at half past nine, if the line is open again.",
		"we should move the meeting to Thursday, when everyone is back from their holidays.",
		"the build failed again, because somebody renamed the folder with the pictures.",
		"it will rain all week in the north, and the rivers are expected to rise.",
	}
	var lines []string
	for _, ending := range endings {
		for _, opening := range openings {
			lines = append(lines, fmt.Sprint(opening, " ", ending))
		}
	}
	var talk []int16
	sentences := slices.Concat(d.record("john", "1", lines...), d.record("ljspeech", "1", lines...))
	for i := 0; pcm.Duration(len(talk)) < 10*time.Minute; i++ {
		talk = append(append(talk, sentences[i%len(sentences)]...), hiss(time.Second)...)
	}
	if d.wakes(talk, 30*time.Second) {
		t.Error("it woke")
	}
	if !d.wakes(d.record("ljspeech", "1", "Hey Otomo.")[0], time.Minute) {
		t.Error("it was not listening")
	}
}
