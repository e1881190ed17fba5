// Package wake tells whether an utterance opens with the wake phrase.
package wake

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/unicode/norm"

	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
	"otomo/internal/voice/host"
	"otomo/internal/voice/pcm"
)

const (
	// Window is how much of an utterance's start is looked at.
	Window = 3 * time.Second
	// longestAlone is the most that the phrase takes, with an utterance's margins.
	longestAlone = 1800 * time.Millisecond
)

// A Finding is what some speech holds of the phrase.
type Finding int

// The phrase is not its start, is all of it, or is followed by more.
const (
	Missed Finding = iota
	Alone
	Followed
)

func finding(found, more bool) Finding {
	switch {
	case !found:
		return Missed
	case more:
		return Followed
	}
	return Alone
}

// A Spotter looks for the phrase at the start of some speech.
type Spotter func(ctx context.Context, speech []int16) (Finding, error)

// ByTranscript spots a phrase in what a recogniser writes.
func ByTranscript(phrase string, transcribe func(context.Context, []int16) (string, error)) Spotter {
	return func(ctx context.Context, speech []int16) (Finding, error) {
		transcript, err := transcribe(ctx, speech)
		rest, found := Cut(transcript, phrase)
		// A recogniser may stutter, and a user may call twice.
		again, twice := Cut(rest, phrase)
		return finding(found, rest != "" && (!twice || again != "")), err
	}
}

// Cut returns what follows the phrase that a transcript opens with. A recogniser
// spells a name by ear, so the two are compared by sound, and a long phrase may
// differ in one.
func Cut(transcript, phrase string) (rest string, found bool) {
	want := sounds(phrase)
	best, at := min(len([]rune(want))/7, 2)+1, -1
	for i, r := range transcript + " " {
		// Scripts that are written without spaces may end a word anywhere.
		if i == 0 || unicode.IsLetter(r) && r < '\u0e00' || r == '\'' {
			continue
		} else if i > 4*len(phrase) {
			break
		}
		got := sounds(transcript[:i])
		if distance := text.Distance(got, want); distance < best && (distance == 0 || consonants(got) == consonants(want)) {
			best, at = distance, i
		}
	}
	if at < 0 {
		return transcript, false
	}
	return strings.TrimLeftFunc(transcript[at:], func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) }), true
}

// sounds spells words so that those that sound alike look alike.
func sounds(words string) string {
	letters := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return ' '
	}, strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFKD.String(words))) + " "
	alike := strings.NewReplacer(
		"oh ", "o", "ow ", "o", "oe ", "o", "au", "o", "aw", "o", "ay", "ey", "ph", "f", "th", "t",
		"d", "t", "c", "k", "q", "k", "z", "s", " ", "",
	)
	return string(slices.Compact([]rune(alike.Replace(letters))))
}

func consonants(sounds string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("aeiouy", r) {
			return -1
		}
		return r
	}, sounds)
}

// ByOmawake spots a phrase with the models that the user set Omawake up with, or returns
// nil if they have not, or have chosen a cloud service. It works from a copy of their
// settings, so their own wake words and daemon are left alone.
func ByOmawake(h host.Host, phrase string) (Spotter, error) {
	const id = "otomo"
	settings, err := h.SettingsOf("omawake")
	if _, missing := h.Runner.Find("omawake"); missing != nil || os.IsNotExist(err) || settings.CloudBackend() {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	// A word that the user has taught it keeps its other spellings.
	word := map[string]any{"phrase": phrase}
	taught, _ := settings["wake_words"].([]any)
	for _, entry := range taught {
		if entry, ok := entry.(map[string]any); ok && strings.EqualFold(fmt.Sprint(entry["phrase"]), phrase) && entry["aliases"] != nil {
			word["aliases"] = entry["aliases"]
		}
	}
	word["id"], word["command"] = id, []string{"true"}
	settings["wake_words"] = []any{word}
	ours := filepath.Join(h.Scratch, "omawake.toml")
	source, err := toml.Marshal(settings)
	if err == nil {
		err = os.WriteFile(ours, source, 0o600)
	}
	return func(ctx context.Context, speech []int16) (Finding, error) {
		out, err := pcm.Lend(h.Scratch, pcm.ForRecognition(speech), func(path string) ([]byte, error) {
			return h.Runner.Output(ctx, proc.Cmd{Argv: []string{"omawake", "--config", ours, "test", "--audio", path}})
		})
		return finding(slices.Contains(strings.Split(string(out), "\n"), id), pcm.Duration(len(speech)) > longestAlone), err
	}, err
}
