package input_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"otomo/internal/desktop/input"
)

func TestChordsAsPeopleWriteThem(t *testing.T) {
	for written, want := range map[string]string{
		"Enter": "Return", " ESC ": "Escape", "page down": "Page_Down", "ArrowUp": "Up", "f5": "F5", "A": "A", "7": "7",
		"Ctrl+S": "ctrl+s", "control + shift + t": "ctrl+shift+T", "shift+Tab": "shift+Tab", "ctrl+ctrl+a": "ctrl+a",
		"ctrl++": "ctrl+U002B", "+": "U002B", "alt+é": "alt+U00E9", "-": "U002D",
		"": "", "ctrl+": "", "F13": "", "Print": "", "XF86PowerOff": "", "-k": "", "hyper+a": "", "\n": "",
		"Super+Return": "", "cmd+a": "", "alt+ctrl+Delete": "",
	} {
		chord, err := input.ParseChord(written)
		if (err != nil) != (want == "") || err == nil && chord.String() != want {
			t.Errorf("%q is %q, %v; want %q", written, chord, err, want)
		}
	}
}

func TestBurstsLoseNothingAndStayOffTheFunctionKeys(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		text, alphabet := make([]rune, random.IntN(1000)), 1+random.Int32N(300)
		for i := range text {
			text[i] = 'a' + random.Int32N(alphabet)
		}
		bursts := slices.Collect(input.Bursts(string(text)))
		if strings.Join(bursts, "") != string(text) {
			t.Fatalf("%q became %q", string(text), bursts)
		}
		for _, burst := range bursts {
			if distinct := len(slices.Compact(slices.Sorted(slices.Values([]rune(burst))))); distinct > 47 || burst == "" || !utf8.ValidString(burst) {
				t.Fatalf("%q has %d different characters", burst, distinct)
			}
		}
	}
}
