package hotkeys

import (
	"strings"
	"testing"
)

func FuzzForcedLine(f *testing.F) {
	f.Add(`o.bind("ALT + SUPER + code:57", "Notes", "x") -- hl.unbind("SUPER + ALT + N")`)
	f.Add("--[[ o.bind('super+alt+n') ]] hl.bind('mod4 mod1 n\"); os.exit()', 'a \\' b')")
	f.Fuzz(func(t *testing.T, lua string) {
		lua, hot := withoutComments(lua), defaults[0]
		line := hot.forcedLine(lua)
		if !hot.ships(line) || strings.ContainsAny(line, "\n\\") {
			t.Fatalf("%q is not one line of ours", line)
		}
		if binds := parseBinds(line); len(binds) != 1 || binds[0].Description != hot.description() {
			t.Fatalf("%q binds %v", line, binds)
		}
	})
}

func TestACommentEndsAtAnyOfLuasLineEnds(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		if binds := parseBinds(withoutComments("-- mine" + end + `o.bind("F8", "Notes", "x")`)); len(binds) != 1 {
			t.Errorf("after %q the binds are %v", end, binds)
		}
	}
}
