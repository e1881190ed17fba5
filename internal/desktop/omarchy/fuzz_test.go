package omarchy

import (
	"slices"
	"strings"
	"testing"
)

func FuzzListings(f *testing.F) {
	f.Add("target a\n  function f(x: string, y: int): void\nmode = 'light'")
	f.Fuzz(func(t *testing.T, listing string) {
		for _, target := range parseTargets(listing) {
			for _, m := range target.Methods {
				if !strings.HasPrefix(m.Signature, m.Name) || m.Params == nil {
					t.Errorf("%+v", m)
				}
			}
		}
		for key, value := range parseColors(listing) {
			if value == "" || !strings.Contains(listing, value) {
				t.Errorf("%q is %q", key, value)
			}
		}
	})
}

func FuzzRegistry(f *testing.F) {
	f.Add(`{"commands":[{"route":"omarchy theme set","binary":"omarchy-theme-set","args":"<name>","routes":["omarchy theme set"]}]}`, "theme sett nord")
	f.Fuzz(func(t *testing.T, listing, query string) {
		r, err := parseRegistry("/bin", []byte(listing))
		if err != nil {
			return
		}
		words := strings.Split(query, " ")
		if call := r.Resolve(words); call.Command != nil && (!strings.HasPrefix(call.Command.File, "/bin/omarchy-") || !slices.Equal(call.Args, words[len(words)-len(call.Args):])) {
			t.Errorf("%q resolves to %+v", words, call)
		}
		if found := r.Search(query, 1, false); len(found) > 1 || len(found) == 1 && found[0].Hidden {
			t.Errorf("%q finds %+v", query, found)
		}
	})
}
