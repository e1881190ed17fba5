package attention_test

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"otomo/internal/api"
	"otomo/internal/digest/attention"
	"otomo/internal/digest/intake"
	"otomo/internal/testenv"
)

func TestPlainWordsBecomeARuleOrAnErrorThatSaysWhy(t *testing.T) {
	for words, want := range map[string]string{
		"Ignore Slack": "Ignore anything in Slack",
		"mute everything from Google Chat on weekends.":         "Ignore anything in Google Chat on sat or sun",
		"hold slack after 18:00 unless from Ilka Brandvold":     "Hold anything in Slack during 18:00-08:00, except anything from Ilka Brandvold, for 60 minutes",
		"hold discord and slack for 2 hours between 9 and 5":    "Hold anything in Discord or Slack during 09:00-17:00, for 120 minutes",
		"hold slack before 9am and after 6 pm":                  "Hold anything in Slack during 18:00-09:00, for 60 minutes",
		"hold slack after 13:00":                                "Hold anything in Slack during 13:00-00:00, for 60 minutes",
		"hold slack except after 18:00":                         "Hold anything in Slack during 08:00-18:00, for 60 minutes",
		"hold slack after 6 pm and before 9am":                  "Hold anything in Slack during 18:00-09:00, for 60 minutes",
		"ignore slack except from 9 to 17":                      "Ignore anything in Slack during 17:00-09:00",
		"ignore slack outside 9-17":                             "Ignore anything in Slack during 17:00-09:00",
		"ignore slack but not on Mondays or Friday":             "Ignore anything in Slack on tue, wed, thu, sat or sun",
		"never notify me about #random":                         "Ignore anything from #random",
		"Don’t tell me about “lunch”":                           `Ignore anything that says "lunch"`,
		"notify me of GitHub failures about tarn/ledger#318":    "Notify me of anything in GitHub of the kind failure about tarn/ledger#318",
		"alert me to messages from Ilka or Renzo in Slack":      "Notify me of anything in Slack from Ilka or Renzo",
		"digest review requests from my tool":                   "Digest anything in tool of the kind review",
		"digest INC-204":                                        "Digest anything about INC-204",
		"ignore news.example":                                   "Ignore anything in news.example",
		"ignore everything":                                     "error: would match everything",
		"ignore boring stuff":                                   `error: cannot place "boring"`,
		"slack":                                                 "error: begin with what to do",
		"never ignore slack":                                    "error: cannot place",
		`notify me of "urgent"`:                                 "error: anyone can write urgent words",
		"ignore slack or failures":                              "error: takes two rules",
		"ignore slack except on weekdays between 9 and 17":      "error: takes two rules",
		"ignore slack for an hour":                              "error: only a hold rule has minutes",
		"hold slack for 3 days":                                 "error: from 5 to 1440",
		`ignore slack unless from Ilka or it says "production"`: "error: takes two rules",
	} {
		rule, err := attention.ParseRule(words, map[string]string{"tool": "tool"})
		if problem, fails := strings.CutPrefix(want, "error: "); fails && (err == nil || !strings.Contains(err.Error(), problem)) ||
			!fails && (err != nil || attention.Words(rule) != want) {
			t.Errorf("%s\n got %s (%v)\nwant %s", words, attention.Words(rule), err, want)
		}
	}
}

func TestAnySentenceGivesAnErrorOrARuleThatChecksUnchanged(t *testing.T) {
	vocabulary := strings.Fields(`ignore hold notify never slack from Ilka #a a#1 " except not and or after before between outside 9 17 9-5 pm to 30 minutes
		weekends monday failures critical for - . 日本 x.y`)
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		words := []string{vocabulary[random.IntN(4)]}
		for range random.IntN(7) {
			words = append(words, vocabulary[random.IntN(len(vocabulary))])
		}
		if rule, err := attention.ParseRule(strings.Join(words, " "), nil); err == nil {
			if again, err := attention.Check(rule); err != nil || !reflect.DeepEqual(again, rule) {
				t.Fatalf("%q gave %+v, then %+v: %v", words, rule, again, err)
			}
		}
	}
}

func TestARuleMatchesByEveryConditionInLocalTime(t *testing.T) {
	item := intake.Item{
		Time: time.Date(2027, 3, 26, 22, 30, 0, 0, time.UTC), Source: "slack", Sender: "Joanna Straße", Conversation: "#ops", Body: "Le CAFÉ est fermé",
		Intent: intake.Request, Urgency: intake.Normal, Entities: []intake.Entity{{Key: "ref:tarn/ledger#318", Label: "tarn/ledger#318"}},
	}
	type match = api.RuleMatch
	for name, c := range map[string]struct {
		rule api.Rule
		want bool
	}{
		"a source by its name":   {api.Rule{Match: match{Sources: []string{"Discord", "Slack"}}}, true},
		"all fields must hold":   {api.Rule{Match: match{Sources: []string{"slack"}, Intents: []string{"failure"}}}, false},
		"a sender in any case":   {api.Rule{Match: match{From: []string{"STRASSE"}}}, true},
		"part of a word":         {api.Rule{Match: match{From: []string{"Anna"}}}, false},
		"a channel":              {api.Rule{Match: match{From: []string{"ops"}}}, true},
		"decomposed accents":     {api.Rule{Match: match{Contains: []string{"cafe\u0301"}}}, true},
		"an entity's number":     {api.Rule{Match: match{Entities: []string{"#318"}}}, true},
		"part of a number":       {api.Rule{Match: match{Entities: []string{"#18"}}}, false},
		"an exception":           {api.Rule{Match: match{Sources: []string{"slack"}}, Unless: match{From: []string{"Joanna"}}}, false},
		"hours over midnight":    {api.Rule{Hours: "23:00-01:00"}, true},
		"the end is not in them": {api.Rule{Hours: "22:00-00:30"}, false},
		"the local day":          {api.Rule{Days: []string{"Saturday"}}, true},
	} {
		c.rule.Action = api.RuleIgnore
		rule, err := attention.Check(c.rule)
		testenv.Must(t, err)
		if attention.Matches(rule, item, time.FixedZone("", 2*3600)) != c.want {
			t.Errorf("%s: not %v", name, c.want)
		}
	}
}
