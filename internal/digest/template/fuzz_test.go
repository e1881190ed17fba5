package template

import "testing"

func FuzzParse(f *testing.F) {
	for _, t := range bundled() {
		f.Add(t.Text)
	}
	f.Fuzz(func(t *testing.T, source string) {
		if parsed, err := Parse(source); err == nil {
			// Text is what gets installed, and read at each review.
			if again, err := Parse(parsed.Text); err != nil || again.ID != parsed.ID {
				t.Errorf("%q does not read back: %v", parsed.Text, err)
			}
		}
	})
}
