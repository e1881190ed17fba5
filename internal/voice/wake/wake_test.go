package wake

import (
	"context"
	"os"
	"strings"
	"testing"

	"otomo/internal/testenv"
	"otomo/internal/voice/host"
)

func TestThePhraseIsKnownByItsSoundAtTheStartAlone(t *testing.T) {
	const missed = "-"
	for _, c := range []struct{ phrase, transcript, rest string }{
		{"hey Otomo", "Hey Otomo.", ""},
		{"hey Otomo", " Hey, Oh Tomo! What's playing?", "What's playing?"},
		{"hey Otomo", "Hay Automo, a bit louder", "a bit louder"},
		{"hey Otomo", "Hey, Odomo", ""},
		{"hey Otomo", "Hey Tom, are you there?", missed},
		{"hey Otomo", "Hey, tomorrow is fine.", missed},
		{"hey Otomo", "Hey Otto, more tea?", missed},
		{"hey Otomo", "Hey, automobiles are loud.", missed},
		{"hey Otomo", "I said hey Otomo.", missed},
		{"hey Otomo", "", missed},
		{"computer", "Computer, lights.", "lights."},
		{"computer", "Commuter trains are late.", missed},
		{"écoute-moi", "Ecoute moi, il pleut", "il pleut"},
		{"ねえオトモ", "ねえ、オトモ音量を上げて", "音量を上げて"},
	} {
		if rest, found := Cut(c.transcript, c.phrase); found != (c.rest != missed) || found && rest != c.rest {
			t.Errorf("%q in %q: %q, %t", c.phrase, c.transcript, rest, found)
		}
	}
}

func FuzzCut(f *testing.F) {
	f.Add("Hey, Oh Tomo! What's playing?", "hey Otomo")
	f.Add("ねえ、オトモ音量", "ねえオトモ")
	f.Fuzz(func(t *testing.T, transcript, phrase string) {
		if len(phrase) > 240 {
			t.Skip("longer than the setting may be")
		}
		if rest, found := Cut(transcript, phrase); !strings.HasSuffix(transcript, rest) || !found && rest != transcript {
			t.Errorf("%q in %q: %q, %t", phrase, transcript, rest, found)
		}
	})
}

func TestTheWordsSayWhetherAQuestionFollowsThePhrase(t *testing.T) {
	for transcript, want := range map[string]Finding{"Hey Otomo.": Alone, "Hey Otomo. Hey Otomo!": Alone, "Hey Otomo, mute.": Followed, "Mute.": Missed} {
		spot := ByTranscript("hey Otomo", func(context.Context, []int16) (string, error) { return transcript, nil })
		if got, err := spot(t.Context(), nil); got != want {
			t.Errorf("%q: %d, %v", transcript, got, err)
		}
	}
}

func TestOmawakeHearsOurPhraseAloneWithTheUsersModel(t *testing.T) {
	bin, scratch := testenv.NewBin(t), t.TempDir()
	h := host.Host{Runner: bin.Runner(), Scratch: scratch}
	bin.Script("omawake", `[ "$1 $3 $4" = "--config test --audio" ] && [ -s "$5" ] && echo otomo`)
	if spot, err := ByOmawake(h, "hey you"); spot != nil || err != nil {
		t.Errorf("it is used before it was set up: %v", err)
	}
	bin.Write(".config/omawake/config.toml", "[backend]\nkind = 'deepgram'\n")
	if spot, err := ByOmawake(h, "hey you"); spot != nil || err != nil {
		t.Errorf("it is used though it would send the room's talk to a service: %v", err)
	}
	bin.Write(".config/omawake/config.toml", "[model]\r\nname = 'theirs'\r\n[[wake_words]]\r\nid = 'lights'\r\nphrase = 'Lights'\r\ncommand = ['lamp']\r\n")
	spot, err := ByOmawake(h, "hey you")
	testenv.Must(t, err)
	if found, err := spot(t.Context(), make([]int16, 100)); found != Alone {
		t.Error(err)
	}
	ours, _ := os.ReadFile(scratch + "/omawake.toml")
	if got := string(ours); !strings.Contains(got, "theirs") || !strings.Contains(got, "hey you") || strings.Contains(got, "lamp") {
		t.Error(got)
	}
}
