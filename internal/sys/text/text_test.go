package text

import (
	"slices"
	"testing"
)

func TestShowingOutsideText(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Clean("a\x1b]52;c;x\x07\u009b\r\u202eb\n\tc"), "a]52;c;xb\n\tc"},
		{Clean("👩\u200d💻"), "👩\u200d💻"},
		{Line("  one\n two\x00 ", 20), "one two"},
		{Cut("日本語です", 5), "日本語です"},
		{Cut("日本語です", 4), "日本語…"},
		{Visible("rm\u202e\r\u200b\u00a0\xff é\n"), "rm<U+202E><U+000D><U+200B><U+00A0><0xFF> é\n"},
		{VisibleLine("a\nb"), "a<U+000A>b"},
		{Count(1, "file") + Count(0, "file"), "1 file0 files"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestNearest(t *testing.T) {
	themes := []string{"Nord", "Tokyo Night", "Catppuccin Latte", "Catppuccin"}
	for word, want := range map[string][]string{
		"Tokoy Night": {"Tokyo Night"},
		"nrod":        {"Nord"},
		"latte":       {"Catppuccin Latte"},
		"catppuccin":  {"Catppuccin", "Catppuccin Latte"},
		"solarized":   {},
		"":            {},
	} {
		if got := Nearest(word, themes); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", word, got, want)
		}
	}
}
