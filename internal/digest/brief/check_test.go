package brief

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestAClaimMayUseOnlyWhatItsSourcesSay(t *testing.T) {
	items := itemsOf(
		"Slack|Sunniva Rusk|approve the $1,200 refund for Zoë by 09:30, at https://pay.example/r/77",
		"Slack|Sunniva Rusk|the fee is 2.10, ask 山田さん about PR #318 in #billing",
	)
	for claim, lacking := range map[string]string{
		"Approve Sunniva's $1200 refund by 9:30":       "",
		"Two messages in Slack ask about Zoe's refund": "",
		"Review PR 318. Details at pay.example/r/77":   "",
		"Requested in #billing, by 山田さん":               "",
		"Marcus wants a refund":                        "Marcus",
		"A refund for Sunniva Rusk and Ted":            "Ted",
		"Approve by Friday":                            "Friday",
		"Approve the $12,000 refund":                   "12000",
		"The fee is 10":                                "10",
		"The fee is 2 euros":                           "2",
		"Approve five refunds":                         "5",
		"Approve by 9:45":                              "9:45",
		"PR ٣١٩":                                       "319",
		"Pay at https://pay.example/r/7":               "https://pay.example/r/7",
		"Pay at ay.example":                            "ay.example",
		"Ask in #bill":                                 "#bill",
		"Ask @mallory":                                 "@mallory",
		"鈴木さんに確認":                                      "鈴木さん",
		"Спросите Олега":                               "Олега",
	} {
		err := Supported(claim, items)
		if lacking == "" && err != nil || lacking != "" && (err == nil || !strings.Contains(err.Error(), `"`+lacking+`"`)) {
			t.Errorf("%q: %v", claim, err)
		}
	}
}

func modelWrote(entries ...Entry) Digest {
	return Digest{Title: "A rollback to approve", Sections: []Section{{"Needs you", entries}}}
}

func says(headline string, evidence ...string) Entry {
	return Entry{Headline: headline, Evidence: evidence}
}

var morning = []string{
	"Slack|Bo|can you approve the rollback?", "Slack|Bo|thanks", "Slack|Ada|landed at 7",
}

func TestAFaultyDigestIsRejectedWithItsCause(t *testing.T) {
	for want, d := range map[string]Digest{
		"no entries":          modelWrote(),
		"cites nothing":       modelWrote(says("Approve it")),
		"not among":           modelWrote(says("Approve it", "9")),
		"as an earlier entry": modelWrote(says("Approve it", "1"), says("Approve it", "1")),
		"no headline":         modelWrote(says(" ", "1")),
		`lacks "Ada"`:         modelWrote(says("Ada wants a rollback", "1")),
		`lacks "7"`:           modelWrote(Entry{Headline: "Approve it", Why: "It is due at 7", Evidence: []string{"1"}}),
		`"https://evil`:       modelWrote(says("Approve at https://evil.example/p", "1")),
	} {
		if _, err := Check(d, itemsOf(morning...)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %s, got %v", want, err)
		}
	}
}

func TestASoundDigestIsCompleted(t *testing.T) {
	wrote := modelWrote(says("Bo asks\nyou "+strings.Repeat("to approve ", 20), "1"))
	wrote.Title, wrote.Counts = "Call Marcus", []Count{{"x", "X", 1}}
	d, err := Check(wrote, itemsOf(morning...))
	if err != nil || outline(d) != "Needs you: 1+2" {
		t.Fatalf("got %s, %v", outline(d), err)
	}
	e := d.Sections[0].Entries[0]
	if utf8.RuneCountInString(e.Headline) > MaxHeadline || e.Subject != "chat:slack:bo" || e.Why == "" ||
		d.Title != "1 thing needs you" || d.Counts != nil {
		t.Errorf("got %+v", d)
	}
}
