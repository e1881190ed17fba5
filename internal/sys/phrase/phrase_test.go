package phrase

import (
	"strings"
	"testing"
)

func TestTheLongestOfPhrasesThatStartAlikeWins(t *testing.T) {
	list := Parse("[one]\nroof\n[stem]\nroof surv*\n[three]\nroof survey call\n[other]\nroof survey call two")
	for s, want := range map[string]string{"the roof": "one", "roof surveyor": "stem", "roof survey call three": "three", "roof survey": "stem"} {
		if got := list.Find(Split(s)); len(got) != 1 || got[0].Tag != want {
			t.Errorf("%q has %v", s, got)
		}
	}
}

func TestSpellingsOfOneNameShareAKey(t *testing.T) {
	for s, want := range map[string]string{
		"Zoë  O'BRIEN": "zoe o brien", "Zoe\u0308": "zoe", "ＰＲ３１８": "pr318", "٣١٨ ३१८ ๓": "318 318 3", "PRの件": "pr の 件", "İNDİRİM ılık": "indirim ilik", "🍰": "",
	} {
		if got := Key(s); got != want {
			t.Errorf("%q has the key %q", s, got)
		}
	}
}

func TestTheLongestPhraseHidesThoseInIt(t *testing.T) {
	list := Parse("# a comment\n[a]\ncode, *kod, verif*, 验证码\n\n[b]\ncode review, rabattkod\n")
	for s, want := range map[string]string{
		"Code review, then CODE": "ba", "engångskod rabattkod": "ab", "Vérifiez codes": "a", "您的验证码是": "a", "a comment": "",
	} {
		var got []string
		for _, m := range list.Find(Split(s)) {
			got = append(got, m.Tag)
		}
		if strings.Join(got, "") != want {
			t.Errorf("%q has %q", s, got)
		}
	}
}

func TestLinksEndBeforeTheirPunctuation(t *testing.T) {
	const s = "see (https://a.example/x?y=1), b.example/z. www.c.example! and/or 詳細https://d.example/pです"
	var got []string
	for _, at := range Links(s) {
		got = append(got, s[at[0]:at[1]])
	}
	if strings.Join(got, " ") != "https://a.example/x?y=1 b.example/z www.c.example https://d.example/p" {
		t.Errorf("got %q", got)
	}
}

func FuzzFind(f *testing.F) {
	f.Add("[a]\ncode, *pass* word\n# c\n[b]\n验证码, veri*", "Vérify ٤٥ your passcode word 验证码 www.a.example/b.")
	f.Fuzz(func(t *testing.T, list, text string) {
		words, end := Split(text), 0
		for _, w := range words {
			if w.Start < end || w.End <= w.Start || w.End > len(text) {
				t.Fatalf("%+v is out of place", w)
			}
			end = w.End
		}
		end = 0
		for _, m := range Parse(list).Find(words) {
			if m.From < end || m.To <= m.From || m.To > len(words) {
				t.Fatalf("%+v is out of place", m)
			}
			end = m.To
		}
	})
}
