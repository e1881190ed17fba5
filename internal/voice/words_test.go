package voice

import "testing"

func TestOnlyAWholeUtteranceIsACommand(t *testing.T) {
	for utterance, want := range map[string]command{
		"Stop!": stopCommand, "OK, stop, stop.": stopCommand, "Never mind.": stopCommand,
		"Bye-bye.": byeCommand, "Thank you, that’s all.": byeCommand, "Please forget that, Otomo.": forgetCommand,
		"Stop the music.": noCommand, "Forget that I like tea.": noCommand, "Don't forget that.": noCommand, "Okay.": noCommand,
	} {
		if got := commandIn(utterance); got != want {
			t.Errorf("%q is command %d, not %d", utterance, got, want)
		}
	}
}

func TestAnEchoRepeatsWhatWasSpoken(t *testing.T) {
	const spoken = "I have switched to the Nord theme. It is a dark one."
	for heard, want := range map[string]bool{
		"switched to the Nord theme, it is a dock one": true, "No, switch to the light theme.": false, "Nord": false,
	} {
		if echoes(heard, spoken) != want {
			t.Errorf("%q", heard)
		}
	}
}
