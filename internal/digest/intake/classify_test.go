package intake

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"otomo/internal/testenv"
)

type verdict struct {
	Source, Conversation     string
	Protected, Secret, Noise bool
}

func verdictOn(it Item) verdict {
	return verdict{it.Source, it.Conversation, it.Protected, it.Secret, it.Noise}
}

func lines(t testing.TB, path string) []string {
	return strings.Split(strings.TrimSpace(testenv.Read(t, path)), "\n")
}

// sent builds a notification from the first three fields of a line of testdata/cases.txt.
func sent(sender, summary, body string) Notification {
	if host, ok := strings.CutPrefix(sender, "@"); ok {
		sender, body = "Chromium,chromium", fmt.Sprintf("<a href=\"https://%s/\">%[1]s</a>\n\n%s", host, body)
	} else if sender == "phone" {
		sender = "KDE Connect,org.kde.kdeconnect.daemon,x-kde-origin-name=Phone"
	}
	parts := append(strings.Split(sender, ","), "")
	n := Notification{App: parts[0], Summary: summary, Body: body, Hints: map[string]string{"desktop-entry": parts[1]}}
	for _, hint := range parts[2:] {
		name, value, _ := strings.Cut(hint, "=")
		n.Hints[name] = value
	}
	return n
}

func TestEachSenderIsToldFromItsOwnShape(t *testing.T) {
	for _, line := range lines(t, "testdata/notifications.jsonl") {
		var sample struct {
			Case   string
			Expect verdict
		}
		testenv.Must(t, json.Unmarshal([]byte(line), &sample))
		for n, err := range Read(strings.NewReader(line)) {
			testenv.Must(t, err)
			if got := verdictOn(Classify(n)); got != sample.Expect {
				t.Errorf("%s: got %+v, want %+v", sample.Case, got, sample.Expect)
			}
		}
	}
}

func TestSourcesSecretsAndNoiseAreToldInManyLanguages(t *testing.T) {
	secrets, digits, tags := regexp.MustCompile(`«(.*?)»`), regexp.MustCompile(`\d{3,}`), regexp.MustCompile(`</?b>`)
	unescape := strings.NewReplacer(`\n`, "\n", `\u2068`, "\u2068", `\u2069`, "\u2069", `\u200b`, "\u200b", "«", "", "»", "")
	for _, line := range lines(t, "testdata/cases.txt") {
		if line == "" || line[0] == '#' {
			continue
		}
		f := strings.Split(line, "|")
		for i := range f {
			f[i] = strings.TrimSpace(f[i])
		}
		it := Classify(sent(f[0], unescape.Replace(f[1]), unescape.Replace(f[2])))
		kept, err := json.Marshal(it)
		testenv.Must(t, err)
		want := verdict{f[3], f[4], strings.Contains(f[5], "protected"), strings.Contains(line, "«"), strings.Contains(f[5], "noise")}
		right := verdictOn(it) == want
		for _, secret := range secrets.FindAllStringSubmatch(line, -1) {
			for part := range strings.FieldsSeq(tags.ReplaceAllString(secret[1], "")) {
				right = right && !strings.Contains(string(kept)+it.Body, part)
			}
		}
		for _, number := range digits.FindAllString(secrets.ReplaceAllString(strings.ReplaceAll(f[1]+" "+f[2], `\u206`, ""), ""), -1) {
			right = right && strings.Contains(string(kept), number)
		}
		if !right {
			t.Errorf("%s\n got %s", line, kept)
		}
	}
}

func TestTextIsCleaned(t *testing.T) {
	for body, want := range map[string]string{
		"<b>bold</b> <I>and</I><br/>more<img src=\"x\"/>": "bold and\nmore",
		"Vec<u> & Option<T> if a<b>c":                     "Vec<u> & Option<T> if a<b>c",
		"&lt;b&gt;typed&lt;/b&gt; &amp;amp;quot;":         `<b>typed</b> "`,
		"https://x.example/?a=1&copy=2":                   "https://x.example/?a=1&copy=2",
		`<a href="https://evil.example/">your bank</a>`:   "your bank (https://evil.example/)",
		"statement\u202efdp.sh &#x202e;\x1b[2J\r":         "statementfdp.sh [2J",
		"your co\u200bde is 58\u200b3204":                 "your code is [redacted]",
	} {
		if got := Classify(sent("app", "title", body)).Body; got != want {
			t.Errorf("%q became %q", body, got)
		}
	}
}

func TestTheWayBackIsAPageOrAnApp(t *testing.T) {
	for _, c := range []struct {
		n    Notification
		want Target
	}{
		{sent("@app.hey.com", "Ada", "see https://evil.example/"), Target{URL: "https://app.hey.com/"}},
		{sent("Chromium", "Built", `<a href="http://localhost:5173/">x</a>`), Target{URL: "http://localhost:5173/"}},
		{sent("Chromium", "Hello", `<a href="http://router.example/">x</a>`), Target{}},
		{sent("Chromium", "Hello", `<a href="javascript:alert(1)">x</a>`), Target{App: "Chromium"}},
		{sent("Ghostty,com.mitchellh.ghostty", "Claude Code", "done"), Target{App: "com.mitchellh.ghostty"}},
		{sent("phone", "Slack", "Bo: hi"), Target{}},
		{sent(`omarchy-action,,omarchy-exec-argv=["reboot"]`, "Update", ""), Target{}},
	} {
		if got := Classify(c.n).Open; got != c.want {
			t.Errorf("%+v opens %+v", c.n, got)
		}
	}
}

func TestANamelessAppIsProtectedByItsIcon(t *testing.T) {
	for icon, want := range map[string]string{"signal-desktop": "signal", "/usr/share/icons/whatsapp.png": "whatsapp", "slack": Unknown} {
		if got := Classify(Notification{App: "Electron", Icon: icon, Summary: "Ada"}).Source; got != want {
			t.Errorf("the icon %s gave %s", icon, got)
		}
	}
}

func TestWhatMayBeAMessageReplacesNoOther(t *testing.T) {
	for app, want := range map[string]string{"Slack": "2", "Thunderbird": "2", "Firefox": "2", "Ferdium": "2", "photo-backup": "1"} {
		if got := Classify(Notification{ID: "2", Replaces: "1", App: app, Summary: "Ada", Body: "hello"}).ID; got != want {
			t.Errorf("an update from %s has the id %s", app, got)
		}
	}
}

func TestEntitiesAreFoundInAnyScript(t *testing.T) {
	for body, want := range map[string]string{
		"[Tarn/Ledger] Fix totals (PR #318)":         "ref:tarn/ledger#318",
		"https://github.com/tarn/ledger/pull/318":    "ref:tarn/ledger#318",
		"https://git.example/a/b/-/merge_requests/7": "ref:a/b#7",
		"tarn/ledger#7 and/or the rest":              "ref:tarn/ledger#7",
		"プルリクエスト３１８を見てください":                          "ref:#318",
		"راجع PR ٣١٨":                                "ref:#318",
		"请看PR318":                                    "ref:#318",
		"инцидент №204 закрыт":                       "ticket:INC-204",
		"INC-204の件, cve-2027-12345":                  "ticket:INC-204 cve:CVE-2027-12345",
		"Order #583204 shipped":                      "order:583204",
		"we are #1, in UTF-8, at build #4471":        "",
	} {
		var keys []string
		for _, e := range Classify(sent("Slack", "Bo", body)).Entities {
			keys = append(keys, e.Key)
		}
		if got := strings.Join(keys, " "); got != want {
			t.Errorf("%q names %q", body, got)
		}
	}
}

func TestAUsersNameForASourceFindsIt(t *testing.T) {
	for name, want := range map[string]string{
		"WhatsApp": "whatsapp", "web.whatsapp.com": "whatsapp", "org.signal.Signal": "signal", "Microsoft Teams": "teams", "https://app.hey.com/": "hey",
		"org.gnome.Fractal": "org.gnome.Fractal", "localhost:5173": "localhost:5173", "Photo Backup": "photo-backup", "ops.example": "ops.example",
		"news.zoom": "news.zoom", "whatsapp-tips.example": "whatsapp-tips.example",
	} {
		if got := Source(name); got != want {
			t.Errorf("%q is %q", name, got)
		}
	}
}

func TestAnyNotificationGivesABoundedCleanItem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := strings.Split("<b>|</b>|<a href=\"|\">|</a>|&amp;|&#0;|\n|\n\n| | | |: |#|@|(|)|[|]|-|.|/|=|\"|`|\xff|\u202e|\u0301|\u3164|ﾞ|code|password|token|is|PR|from|583204|12|ab1|認証コード|٣|https://|x.com|WhatsApp|Reminder", "|")
	text := func() (s string) {
		for range random.IntN(12) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	senders := []string{"Slack", "discord", "Thunderbird", "Chromium", "kitty", "phone", "@app.hey.com", "@x.com", ""}
	for range 5000 {
		n := sent(cmp.Or(senders[random.IntN(len(senders))], text()), text(), text())
		it := Classify(n)
		all := it.Source + it.Name + it.Conversation + it.Sender + it.Title + it.Body
		if it.Source == "" || !utf8.ValidString(all) || strings.ContainsAny(all, "\u202e\x00") || strings.Contains(it.Title, "\n") {
			t.Fatalf("%+q gave %+q", []string{n.App, n.Summary, n.Body}, []string{it.Source, it.Title, all})
		}
	}
}

func BenchmarkClassify(b *testing.B) {
	for name, body := range map[string]string{
		"ordinary": "Emeric Stahl: can you review tarn/ledger#318 before 14:30?",
		"numbers":  strings.Repeat("code 1234 ", 1600), "names": strings.Repeat("key: key:", 1800), "passwords": strings.Repeat("password:", 1800), "hyphens": strings.Repeat("1-", 8000) + "a",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Classify(sent("Slack", "[t] in #ops", body))
			}
		})
	}
}
