package ledger

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func loads(value string) Item {
	return Item{Path: "flags.conf", Part: Flag{Name: "--load", Value: value}}
}

func TestAFlagJoinsTheListThatCountsAndLeavesNoTrace(t *testing.T) {
	for _, tc := range []struct{ name, before, after string }{
		{"a list", "--a\n--load=/x,/y\n--b\n", "--a\n--load=/x,/y,/ours\n--b\n"},
		{"the last of two", "--load=/x\n--load=/y\n", "--load=/x\n--load=/y,/ours\n"},
		{"no such flag", "--load-more=/x\n", "--load-more=/x\n--load=/ours\n"},
		{"no last line end", "--a", "--a\n--load=/ours\n"},
		{"comments", "# --load=/x\n--a # --load=/y\n", "# --load=/x\n--a # --load=/y\n--load=/ours\n"},
		{"several on a line", "--a --load=/x --b\n", "--a --load=/x,/ours --b\n"},
		{"a quoted list", "--load=\"/my x\"\n", "--load=\"/my x,/ours\"\n"},
		{"a quoted flag", "'--load=/my x'\n", "'--load=/my x,/ours'\n"},
		{"an escaped space", "--load=/my\\ x\n", "--load=/my\\ x,/ours\n"},
		{"an empty list", "--load=\n", "--load=/ours\n"},
		{"Windows line ends and a mark", bom + "--load=/x\r\n", bom + "--load=/x,/ours\r\n"},
		{"Windows line ends and no flag", "--a\r\n", "--a\r\n--load=/ours\r\n"},
		{"an empty file", "", "--load=/ours\n"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			b := newBench(t)
			b.write("flags.conf", tc.before)
			defer b.unchanged()()
			b.do("update", Options{}, loads("/old"))
			b.do("update", Options{}, loads("/ours"))
			b.holds("flags.conf", tc.after)
			b.do("unchanged", Options{}, loads("/ours"))
			b.do("update", Options{Remove: true})
		})
	}
}

func TestAFlagsFileOfOursGoesUnlessOthersHaveAddedToIt(t *testing.T) {
	b := newBench(t)
	check := b.unchanged()
	b.do("create", Options{}, loads("/ours"))
	b.do("remove", Options{Remove: true})
	check()
	b.do("create", Options{}, loads("/ours"))
	b.write("flags.conf", "--load=/ours,/theirs\n--b\n")
	b.do("update", Options{Remove: true})
	b.holds("flags.conf", "--load=/theirs\n--b\n")
}

func checkFlagRoundTrip(t *testing.T, text string) {
	f, before := Flag{Name: "--load", Value: "/ours"}, content{}.with(text)
	r := f.claim()
	with, err := f.put(before, &r, false)
	if err != nil || strings.Contains(text, f.Value) {
		return
	}
	if after := takeFlag(with.content, &r); after.content != before || !strings.Contains(with.text, f.Value) {
		t.Errorf("%q became %q, and then %q", text, with.text, after.text)
	}
}

func TestAnyFlagsFileComesBackAsItWas(t *testing.T) {
	pieces := []string{"--load=", "--a", "/x", ",", " ", "\n", "\r\n", "#", `"`, "'", `\`, bom}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var text strings.Builder
		for range random.IntN(9) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		checkFlagRoundTrip(t, text.String())
	}
}

func FuzzFlag(f *testing.F) {
	f.Add("--a\n--load='/x'\n")
	f.Fuzz(checkFlagRoundTrip)
}
