package intake

import "testing"

func TestAPageIsBuiltOnlyFromValidPartsOnGitHubsOwnHost(t *testing.T) {
	for _, c := range []struct{ host, title, body, want string }{
		{"github.com", "Review requested on tarn/ledger#318", "", "tarn/ledger/pull/318"},
		{"github.com", "[tarn/.github] Fix totals (PR #318)", "closes #12", "tarn/.github/pull/318"},
		{"github.com", "New issue tarn/ledger#7", "", "tarn/ledger/issues/7"},
		{"github.com", "Failed on tarn/..#318", "", ""},
		{"github.com", "Failed on ../ledger#318", "", ""},
		{"github.com", "Failed on #318", "", ""},
		{"github.com", "Digest", "tarn/ledger#1 and tarn/ledger#2", ""},
		{"github.com.example", "Review requested on tarn/ledger#318", "", ""},
		{"app.slack.com", "Bo", "see https://github.com/tarn/ledger/pull/318", ""},
	} {
		site := "https://" + c.host + "/"
		it := Classify(Notification{App: "Chromium", Summary: c.title, Body: `<a href="` + site + `">` + c.host + "</a>\n\n" + c.body})
		if it.Open.URL != site+c.want {
			t.Errorf("%+v opens %s", c, it.Open.URL)
		}
	}
}
