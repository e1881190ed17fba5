package speech

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func spoken(pieces ...string) (said []string) {
	var script Script
	for _, piece := range pieces {
		for _, sentence := range script.Write(piece) {
			if sentence.Spoken != "" {
				said = append(said, sentence.Spoken)
			}
		}
	}
	return said
}

func answers() map[string]string {
	return map[string]string{
		"Done. It is 3.5 GB now! Anything else?":                    "Done.|It is 3.5 GB now!|Anything else?",
		"Ask Dr. J. Smith, e.g. by mail. He said \"no.\" Sorry.":    "Ask Dr. J. Smith, e.g. by mail.|He said \"no.\"|Sorry.",
		"It is 42. Really.":                                         "It is 42.|Really.",
		"## The **plan**\r\n\r\n1. Open _it_\r\n- [x] ~~Close~~ it": "The plan|Open it|Close it",
		"> Quoted &amp; <b>bold</b>\n\n---\n":                       "Quoted & bold",
		"Run this:\n```sh\nrm -rf x. Then y.\n```\nThat is all.":    "Run this:|That is all.",
		"````md\n```\nstill code\n````\nProse.":                     "Prose.",
		"1. Type\n   ```\n   ls\n   ```\n2. Wait":                   "Type|Wait",
		"| a | b |\n|---|---|\n| One. | Two |\nAfter.":              "After.",
		"Use `Nord`, or run `x. y | z` instead.":                    "Use Nord, or run instead.",
		"See [the docs. Now](https://x.org/a_(b)) ![pic](a.png)[1]": "See the docs. Now",
		"It is at https://www.example.org/a/b?c=d, I think.":        "It is at example.org, I think.",
		"2 * 3 is 6, and 5 < 7, at 20°C 🎉":                          "2 * 3 is 6, and 5 < 7, at 20°C",
		"Set max_size to [[h@l'oU]].":                               "Set max size to h@l'oU .",
		"はい。「変えました。」次は？":                                            "はい。|「変えました。」|次は？",
	}
}

func TestOnlyProseIsSpokenHoweverItIsStreamed(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for answer, want := range answers() {
		for range 20 {
			var pieces []string
			for part := range slices.Chunk([]rune(answer+"\n"), 1+random.IntN(40)) {
				pieces = append(pieces, string(part))
			}
			if got := strings.Join(spoken(pieces...), "|"); got != want {
				t.Errorf("%q is spoken as %q, not %q", answer, got, want)
				break
			}
		}
	}
}

func TestTheFirstSentenceDoesNotWaitForTheSecond(t *testing.T) {
	if got := spoken("The theme is Nord.", " It"); !slices.Equal(got, []string{"The theme is Nord."}) {
		t.Error(got)
	}
}

func TestCodeIsShownThoughNotSpoken(t *testing.T) {
	want := []Sentence{{"Run ls -l.", "Run ."}, {Shown: "du -h"}}
	if got := new(Script).Write("Run `ls -l`.\n```\ndu -h\n```\n"); !slices.Equal(got, want) {
		t.Errorf("%q", got)
	}
}

func FuzzScript(f *testing.F) {
	for answer := range answers() {
		f.Add(answer)
	}
	f.Add(strings.Repeat("`[word ", 500) + strings.Repeat("字", 2000))
	f.Fuzz(func(t *testing.T, answer string) {
		for _, sentence := range spoken(answer, "\n") {
			if strings.ContainsAny(sentence, "\n\r[") || len(sentence) > 2*longestSentence || !utf8.ValidString(sentence) {
				t.Errorf("an engine would get %q", sentence)
			}
		}
	})
}
