package brief

import (
	"testing"

	"otomo/internal/digest/intake"
)

func FuzzSupported(f *testing.F) {
	f.Add("Ada paid 1,200.50 at 09:30; see https://a.example/x, @bo and #ops. 田中さん")
	f.Fuzz(func(t *testing.T, body string) {
		it := intake.Describe(intake.Item{ID: "1", Source: "app", Body: body})
		if err := Supported(it.Body, []intake.Item{it}); err != nil {
			t.Errorf("%q does not support itself: %v", it.Body, err)
		}
		Write([]intake.Item{it}, Options{}).Text(Style{Width: 40})
	})
}
