// Package term talks with a person at a terminal.
package term

import (
	"os"

	"golang.org/x/term"
)

// A Style is a set of SGR parameters. Colours are the terminal's own, so they follow the theme.
type Style string

// The styles.
const (
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// A Painter styles text, or with false leaves it plain.
type Painter bool

// PainterFor returns the Painter that suits f.
func PainterFor(f *os.File) Painter {
	return Painter(Is(f) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb")
}

// Is reports whether f is a terminal.
func Is(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// Width returns how many columns the terminal f has.
func Width(f *os.File) int {
	if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// Paint returns s in a style.
func (p Painter) Paint(style Style, s string) string {
	if !p || s == "" {
		return s
	}
	return "\x1b[" + string(style) + "m" + s + "\x1b[0m"
}
