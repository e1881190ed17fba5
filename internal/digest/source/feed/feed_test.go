package feed

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"

	"otomo/internal/digest/source/document"
	"otomo/internal/digest/source/sourcetest"
	"otomo/internal/sys/web/webtest"
	"otomo/internal/testenv"
)

func sample(t testing.TB, name string) string {
	return testenv.Read(t, "testdata/"+name+".xml")
}

func list(content, charset string) (string, error) {
	f, err := parse(document.Document{Body: []byte(content), Charset: charset, Site: &url.URL{Scheme: "https", Host: "site.example", Path: "/"}})
	lines := []string{f.title}
	for _, e := range f.entries {
		lines = append(lines, strings.Join([]string{e.time.Format("01-02 15:04"), e.title, e.summary, e.link}, "|"))
	}
	return strings.Join(lines, "\n"), err
}

func encode(e encoding.Encoding, s string) string {
	encoded, _ := e.NewEncoder().String(s)
	return encoded
}

func rss(items ...string) string {
	return "<rss><channel><title>T</title><item>" + strings.Join(items, "</item><item>") + "</item></channel></rss>"
}

func TestFeedsReadTheSameHoweverTheyAreServed(t *testing.T) {
	for name, want := range map[string]string{
		"wordpress": `Café Tarn – Notes
03-22 08:30|Slates & Vec<T> in Zürich|It’s done. More soon|https://tarn.example/slates/?a=1&b=2
03-22 06:00||A toot, with R&D|https://tarn.example/@ama/1`,
		"atom": `Release notes
03-22 08:00|v2 “Lichen”|One Two <b>|https://forge.example/tarn/releases/v2
03-21 20:00|Roofing, part 2|A video.|`,
		"rdf": "Papers\n03-22 00:00|Mossés|An abstract.|https://site.example/1",
	} {
		clean := sample(t, name)
		as := func(label string) string { return strings.Replace(clean, "UTF-8", label, 1) }
		for form, content := range map[string]string{
			"clean": clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "a BOM": "\ufeff" + clean, "blank lines first": "\n\n" + clean,
			"UTF-16":       encode(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), as("UTF-16")),
			"Windows-1252": encode(charmap.Windows1252, as("windows-1252")), "Windows-1252 called UTF-8": encode(charmap.Windows1252, clean),
			"UTF-8 called Latin-1": as("ISO-8859-1"), "XML 1.1": strings.Replace(clean, `"1.0"`, `"1.1"`, 1),
			"control characters": strings.ReplaceAll(clean, "</title>", "\x0b&#8;</title>"), "junk after it": clean + "<script>cached</scr",
		} {
			if got, err := list(content, ""); got != want || err != nil {
				t.Errorf("%s with %s: %v\n%s", name, form, err, got)
			}
		}
	}
}

func TestTheDeclarationOrTheServerNamesAnEncoding(t *testing.T) {
	declared, _ := list(encode(japanese.ShiftJIS, `<?xml version="1.0" encoding="Shift_JIS"?>`+rss("<title>屋根の点検</title>")), "iso-8859-1")
	served, _ := list(encode(charmap.KOI8R, rss("<title>Крыша</title>")), "koi8-r")
	if !strings.Contains(declared, "屋根の点検") || !strings.Contains(served, "Крыша") {
		t.Error(declared, served)
	}
}

func TestDatesAsFeedsWriteThem(t *testing.T) {
	for _, written := range []string{
		"Tue, 02 Mar 2027 14:05:00 GMT", "Tue, 2 Mar 27 09:05 EST", "Tuesday, 02 March 2027 15:05:00 +01:00", "Di, 02 Mar 2027 15:05:00 CET",
		"Tue,02 Mar 2027 06:05:00 -0800 (PST)", "02 Mar 2027 14:05:00 Z", "2027-03-02T14:05:00Z", "2027-03-02t23:05:00.000+0900", "2027-03-02 14:05:00",
		"2027-03-02T14:05Z", "March 2, 2027 2:05 PM", "2027/03/02 14:05:00", "Tue, 02 Mar 2027 16:05:00 GMT+0200", "2027-03-02 14:05:00 UTC",
	} {
		if got := parseTime(written); !got.Equal(time.Date(2027, 3, 2, 14, 5, 0, 0, time.UTC)) {
			t.Errorf("%q is %v", written, got)
		}
	}
	if got := parseTime("02/03/2027"); !got.IsZero() {
		t.Errorf("an ambiguous date is %v", got)
	}
}

func TestWhatIsNoFeedSaysWhatItIs(t *testing.T) {
	for content, want := range map[string]string{
		"": "not an RSS or Atom feed", `{"items": []}`: "not an RSS or Atom feed", "<!doctype html><html><p>Sign in": "a web page, not a feed",
		`<html><link rel="alternate" type="application/rss+xml" href="/feed">`: "whose feed is at https://site.example/feed",
	} {
		if _, err := list(content, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %q", content, err, want)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for whole := strings.TrimSpace(sample(t, "wordpress")); len(whole) > 50; {
		whole = whole[:len(whole)-1-random.IntN(20)]
		if _, err := list(whole, ""); err == nil {
			t.Fatalf("a feed that is cut to %d bytes was taken for whole", len(whole))
		}
	}
}

func TestEachEntryIsReportedOnceAndABadFeedHoldsUpNoOther(t *testing.T) {
	const today, old = "<pubDate>22 Mar 2027 08:00 GMT</pubDate>", "<pubDate>1 Jan 2020 08:00 GMT</pubDate>"
	bin := testenv.NewBin(t)
	a := bin.Write("a", rss("<title>today</title>"+today, "<title>undated</title>", "<title>old</title>"+old))
	b := bin.Write("b", rss("<title>other</title>"+today))
	r := sourcetest.New(t, New(webtest.New(t).Public()), a, b)
	r.Yields("A: today", "B: other")
	r.Yields()

	bin.Write("a", rss("<title>fresh and undated</title>", "<title>reposted</title>"+old))
	bin.Write("b", "")
	if got := sourcetest.Titles(r.Fails("B: it is not an RSS")); got != "A: fresh and undated" {
		t.Error(got)
	}
	bin.Write("a", rss("<title>undated</title>", "<title>today</title>"+today))
	bin.Write("b", rss("<title>other</title>"+today, "<title>while it was broken</title>"))
	r.Yields("B: while it was broken")

	var flood []string
	for i := range maxNew + 1 {
		flood = append(flood, fmt.Sprint("<title>", i, "</title>"))
	}
	bin.Write("a", rss(flood...))
	if found, _ := r.Sync(); len(found.Items) != maxNew {
		t.Errorf("one sync gave %d", len(found.Items))
	}
	r.Yields("A: 100")
}

func TestAFeedIsAskedForOnlyIfItChangedAndItsPasswordStaysWithItsHost(t *testing.T) {
	var bodies atomic.Int32
	internet := webtest.New(t)
	internet.Point("inside.example", "10.0.0.1")
	internet.Serve("cdn.example", func(w http.ResponseWriter, r *http.Request) {
		if w.Header().Set("ETag", `"1"`); r.Header.Get("Authorization") != "" {
			t.Error("the password followed a redirect")
		} else if r.Header.Get("If-None-Match") == `"1"` {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		bodies.Add(1)
		_, _ = io.WriteString(w, sample(t, "rdf"))
	})
	own := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "p@ss" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		http.Redirect(w, r, map[string]string{"/moved": "/feed", "/feed": "https://cdn.example/", "/inward": "https://inside.example/"}[r.URL.Path], http.StatusFound)
	}))
	defer own.Close()
	signedIn := strings.Replace(own.URL, "//", "//ama:p%40ss@", 1)
	r := sourcetest.New(t, New(internet.Public()), signedIn+"/moved")
	r.Yields("A: Mossés")
	if r.Yields(); bodies.Load() != 1 {
		t.Errorf("it was sent %d times", bodies.Load())
	}
	sourcetest.New(t, r.Source, own.URL+"/feed").Fails("answered 401")
	sourcetest.New(t, r.Source, signedIn+"/inward").Fails("not on the public internet")
}

func TestAServerIsLeftAloneForAsLongAsItAsks(t *testing.T) {
	for _, after := range []string{"3600", "Mon, 22 Mar 2027 11:00:00 GMT"} {
		var requests atomic.Int32
		busy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if requests.Add(1) == 1 {
				w.Header().Set("Retry-After", after)
				w.Header().Set("Date", "Mon, 22 Mar 2027 10:00:00 GMT")
				w.WriteHeader(http.StatusTooManyRequests)
			}
			_, _ = io.WriteString(w, rss())
		}))
		t.Cleanup(busy.Close)
		r := sourcetest.New(t, New(webtest.New(t).Public()), busy.URL)
		r.Fails("answered 429")
		r.Fails("left alone until 11:00")
		r.Now = r.Now.Add(time.Hour)
		r.Yields()
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range []string{"wordpress", "atom", "rdf"} {
		f.Add([]byte(sample(f, name)))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		parsed, _ := parse(document.Document{Body: content})
		for _, e := range parsed.entries {
			if !utf8.ValidString(e.title+e.summary) || e.link != "" && !strings.HasPrefix(e.link, "http") {
				t.Errorf("%+v", e)
			}
		}
	})
}

func TestATitleMayComeFromAnExtension(t *testing.T) {
	for _, item := range []string{"<dc:title>Tide</dc:title>", "<media:title>Tide</media:title>", "<media:title>A photo</media:title><title>Tide</title>"} {
		f, err := parse(document.Document{Body: []byte("<rss><channel><item>" + item + "</item></channel></rss>")})
		if err != nil || len(f.entries) != 1 || f.entries[0].title != "Tide" {
			t.Errorf("%s gives %+v, %v", item, f, err)
		}
	}
}
