package audio_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"otomo/internal/testenv"
	"otomo/internal/voice/audio"
	"otomo/internal/voice/audio/audiotest"
	"otomo/internal/voice/effect"
	"otomo/internal/voice/pcm"
	"otomo/test/product"
)

func TestOnlyAMicrophoneThatCanBeHeardIsChosen(t *testing.T) {
	t.Parallel()
	bin := testenv.NewBin(t)
	room := audiotest.Start(bin)
	sound := audio.New(bin.Runner())
	want := audio.Microphone{Name: audiotest.Microphone, Title: "Room microphone", Default: true}
	for _, name := range []string{"", audiotest.Microphone} {
		if got, err := sound.Microphone(t.Context(), name); got != want || err != nil {
			t.Errorf("%q: %+v, %v", name, got, err)
		}
	}
	if _, err := sound.Microphone(t.Context(), "headset"); err == nil || !strings.Contains(err.Error(), `"headset" is not connected`) {
		t.Error(err)
	}
	room.Mute(true)
	if _, err := sound.Microphone(t.Context(), ""); !errors.Is(err, audio.ErrMuted) {
		t.Error(err)
	}
}

func TestSoundPassesBothWaysThroughACancellerThatLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	bin := testenv.NewBin(t)
	room := audiotest.Start(bin)
	sound, heard := audio.New(bin.Runner()), room.Listen()
	mic, err := sound.Microphone(t.Context(), "")
	testenv.Must(t, err)
	canceller, err := sound.CancelEcho(t.Context(), mic)
	testenv.Must(t, err)
	if all, err := sound.Microphones(t.Context()); !slices.Equal(all, []audio.Microphone{mic}) {
		t.Errorf("the canceller shows as a microphone: %+v, %v", all, err)
	}
	player, err := sound.Play(t.Context(), canceller, effect.New(pcm.Rate, 1, false))
	testenv.Must(t, err)
	recorder, err := sound.Record(t.Context(), audio.Recording{Microphone: mic, Through: canceller})
	testenv.Must(t, err)

	room.Say("Is anybody there, or am I talking to myself?")
	product.Eventually(t, "the microphone hears", func() bool { return pcm.RMS(<-recorder.Frames) > 300 })
	player.Play(audiotest.Voice(t, bin.Runner(), "I am here, and I can hear you."))
	testenv.Must(t, player.Drain(t.Context()))
	product.Eventually(t, "the speaker plays", func() bool { return slices.Max(heard()) > 3000 })

	recorder.Close()
	player.Close()
	canceller.Close()
	product.Eventually(t, "our nodes are gone", func() bool { return !strings.Contains(strings.Join(room.Nodes(), " "), "otomo") })
}

func TestNothingIsRecordedInPlaceOfAMicrophoneThatIsUnplugged(t *testing.T) {
	t.Parallel()
	bin := testenv.NewBin(t)
	room := audiotest.Start(bin)
	sound := audio.New(bin.Runner())
	mic, err := sound.Microphone(t.Context(), "")
	testenv.Must(t, err)
	canceller, err := sound.CancelEcho(t.Context(), mic)
	testenv.Must(t, err)
	defer canceller.Close()
	var recorders []*audio.Recorder
	for _, through := range []*audio.Canceller{nil, canceller} {
		recorder, err := sound.Record(t.Context(), audio.Recording{Microphone: mic, Through: through})
		testenv.Must(t, err)
		defer recorder.Close()
		recorders = append(recorders, recorder)
	}
	room.Unplug()
	for _, recorder := range recorders {
		if <-recorder.Done(); !strings.Contains(recorder.Err().Error(), `the microphone "Room microphone"`) {
			t.Error(recorder.Err())
		}
	}
}

func TestTheWatchdogEndsAMicrophoneThatDeliversNothing(t *testing.T) {
	t.Parallel()
	bin := testenv.NewBin(t)
	bin.Script("pw-record", `[ "$1" = --help ] || read -r never`)
	_, err := audio.New(bin.Runner()).Record(t.Context(), audio.Recording{Microphone: audio.Microphone{Title: "Dock"}})
	if err == nil || !strings.Contains(err.Error(), `"Dock" delivers nothing`) {
		t.Error(err)
	}
}
