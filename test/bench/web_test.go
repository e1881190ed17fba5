package bench

import (
	"net/url"
	"strings"
	"testing"

	"otomo/internal/sys/web/page"
)

// BenchmarkBudgetsPage reads an article and hostile markup, at a usual size and ten times that.
func BenchmarkBudgetsPage(b *testing.B) {
	at := &url.URL{Scheme: "https", Host: "example.org"}
	for _, kind := range [][2]string{
		{"article", `<div class="row"><p>The ferry sails from the north pier at half past seven, <a href="/weather">weather permitting</a>.</p></div>`},
		{"nested", "<div><b>a"},
		{"unmatched", "<i>a</u></p>"},
		{"attributes", `<p a b c d e f g h i j k l m n o p q r s t u v w x y z>a`},
	} {
		for name, size := range map[string]int{"400KB": 400_000, "4MB": 4_000_000} {
			source := []byte(strings.Repeat(kind[1], size/len(kind[1])))
			b.Run(kind[0]+"/"+name, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if _, err := page.Parse(source, "text/html", at); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
