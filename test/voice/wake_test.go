//go:build desktop

package voice

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"otomo/internal/api"
	"otomo/internal/model/modeltest"
	"otomo/internal/testenv"
	"otomo/internal/voice/audio/audiotest"
	"otomo/internal/voice/pcm"
	"otomo/test/product"
)

func (d *desktop) awaitWake(state string) {
	d.t.Helper()
	product.Eventually(d.t, "the wake phrase is "+state, func() bool { return d.state().Wake == state })
}

// newListener returns a machine of its own that listens for the wake phrase, so that
// its long tests run side by side. transcripts returns all that Whisper has written.
func newListener(t *testing.T) (d *desktop, transcripts func() []string) {
	t.Parallel()
	bin := testenv.NewBin(t)
	room := audiotest.Start(bin)
	log := bin.Write("transcripts", "")
	bin.Script("whisper-cli", `words=$(`+testenv.Need(t, "whisper-cli")+` "$@") && echo "$words" && echo "$words|" >>`+log)
	return inRoom(t, room, append(bin.Env, "PATH="+bin.Dir+":"+engines+"/bin"), "voice.wake.enabled = true"), func() []string {
		content, err := os.ReadFile(log)
		testenv.Must(t, err)
		all := strings.Split(string(content), "|\n")
		return all[:len(all)-1]
	}
}

// wakes plays a sound, waits until it was transcribed, and reports whether a conversation began.
func (d *desktop) wakes(sound []int16, transcripts func() []string, patience time.Duration) bool {
	d.awaitWake("listening")
	cursor, before := api.VoiceCursor{After: d.state().Revision}, len(transcripts())
	d.Play(sound)
	product.Eventually(d.t, "it was transcribed", func() bool { return len(transcripts()) > before })
	ctx, cancel := context.WithTimeout(d.t.Context(), patience)
	defer cancel()
	if _, err := api.GetVoice.Call(ctx, d.panel, cursor); err != nil {
		return false
	}
	product.Eventually(d.t, "a conversation", func() bool { return d.state().Phase != api.VoiceIdle })
	return true
}

func TestTheWakePhraseIsHeardInNineOfTenRecordings(t *testing.T) {
	d, transcripts := newListener(t)
	var recordings [][]int16
	for _, speaker := range []string{"john", "ljspeech"} {
		recordings = slices.Concat(recordings, d.record(speaker, "1", "Hey Otomo.", "Hey, Otomo!", "Hey Otomo?"), d.record(speaker, "1.2", "Hey Otomo.", "Hey, Otomo!"))
	}
	heard := 0
	for _, recording := range recordings {
		if d.wakes(recording, transcripts, 5*time.Second) {
			heard++
			d.OK("voice", "cancel")
		}
		t.Logf("%d: %q", heard, transcripts()[len(transcripts())-1])
	}
	if t.Logf("heard in %d of %d", heard, len(recordings)); heard < 9 {
		t.Fail()
	}
}

func TestAQuestionMayFollowTheWakePhraseInOneBreath(t *testing.T) {
	d, transcripts := newListener(t)
	d.model.Script(modeltest.Say("It is nine o'clock."))
	if !d.wakes(d.record("ljspeech", "1", "Hey Otomo, what time is it in London?")[0], transcripts, time.Minute) {
		t.Fatalf("it did not wake at %q", transcripts())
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

// Each speaker talks for five minutes, in a room of their own.
func TestTenMinutesOfOtherSpeechNeverWake(t *testing.T) {
	t.Parallel()
	nearMisses := []string{"Hey Tom.", "Hey, oh no!", "Hey, a tomato.", "Hey Otto.", "Hey, I don't know.", "Hey, hold on.", "Hey Antonio.", "Okay, tomorrow."}
	openings := []string{
		"Hey Tom,", "Hey, tomorrow", "A tomato is fine, but", "Hey Otto,", "They told me that", "Okay, so", "Hey, automatically",
		"Hello Tomo,", "Hey, oh no,", "The Ottoman is here, and", "Hey Thomas,", "In the autumn", "Hey, you two,", "I asked Otomo whether",
	}
	endings := []string{
		"the train to the coast leaves at half past nine, if the line is open again and the drivers have not gone on strike for a second week.",
		"we should move the meeting to Thursday, when everyone is back from their holidays and the big room on the third floor is free.",
		"the build failed again, because somebody renamed the folder with the pictures and forgot to tell the rest of the team about it.",
	}
	lines := nearMisses
	for _, ending := range endings {
		for _, opening := range openings {
			lines = append(lines, fmt.Sprint(opening, " ", ending))
		}
	}
	for _, speaker := range []string{"john", "ljspeech"} {
		t.Run(speaker, func(t *testing.T) {
			d, transcripts := newListener(t)
			sentences := d.record(speaker, "1", append(slices.Clone(lines), "Hey Otomo.")...)
			for i, talked := 0, 0; pcm.Duration(talked) < 5*time.Minute; i++ {
				talked += len(sentences[i%len(lines)])
				woke := d.wakes(sentences[i%len(lines)], transcripts, 300*time.Millisecond) || d.state().Phase != api.VoiceIdle
				if t.Logf("%v %.30q: %.60q", pcm.Duration(talked).Round(time.Second), lines[i%len(lines)], transcripts()[len(transcripts())-1]); woke {
					t.Error("it woke")
					d.OK("voice", "cancel")
				}
			}
			if !d.wakes(sentences[len(lines)], transcripts, time.Minute) {
				t.Error("it was not listening")
			}
		})
	}
}
