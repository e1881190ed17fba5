package intake

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"otomo/internal/sys/phrase"
	"otomo/internal/sys/text"
)

const maxEntities = 8

var (
	forgeLink = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`/([\w.-]+/[\w.-]+)/(?:-/)?(?:pulls?|issues|merge_requests)/(\d+)`)
	})
	// A repository is in brackets, or stands before its number.
	repository = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\[([\w.-]+/[\w.-]+)\]|([\w.-]+/[\w.-]+)(?:#| +(?:PR|MR|issue|pull request) *[#!]?| +#)\d|\bin ([\w.-]+/[\w-]+)(?:$|[\s,.])`)
	})
	ticket = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(?:(?i:CVE)-\d{4}-\d{4,}|[A-Z][A-Z0-9]{1,9}-\d{2,7})\b`)
	})
)

// entities returns what the item already names, and then what its text does.
func (r reading) entities(it Item) []Entity {
	found := slices.Clone(it.Entities)
	add := func(key, label string) {
		if len(found) < maxEntities && !slices.ContainsFunc(found, func(e Entity) bool { return e.Key == key }) {
			found = append(found, Entity{key, text.Cut(label, MaxName)})
		}
	}
	if key := phrase.Key(it.Title); it.Kind == Calendar && key != "" {
		add("meeting:"+key, it.Title)
	}
	for _, at := range r.links {
		if m := forgeLink().FindStringSubmatch(r.text[at[0]:at[1]]); m != nil {
			add("ref:"+strings.ToLower(m[1])+"#"+m[2], m[1]+"#"+m[2])
		}
	}
	if strings.Contains(r.text, "-") {
		for _, id := range ticket().FindAllString(r.text, maxEntities) {
			id = strings.ToUpper(id)
			switch project, _, _ := strings.Cut(id, "-"); project {
			case "CVE":
				add("cve:"+id, id)
			case "UTF", "SHA", "AES", "RSA", "ISO", "COVID", "GPT", "UTC", "GMT", "PR":
			default:
				add("ticket:"+id, id)
			}
		}
	}
	r.numbered(add)
	return found
}

// numbered finds the numbers that a word or a sign makes the name of something.
func (r reading) numbered(add func(key, label string)) {
	before := map[int]string{}
	for _, m := range r.matches {
		before[m.To] = m.Tag
	}
	repo := sync.OnceValue(func() string {
		if m := repository().FindStringSubmatch(r.text); m != nil {
			return m[1] + m[2] + m[3]
		}
		return ""
	})
	for i, w := range r.words {
		number, tag, gap := w.Text, before[i], r.text[:w.Start]
		if i > 0 {
			gap = gap[r.words[i-1].End:]
		}
		if rest, ok := strings.CutPrefix(number, "pr"); ok && rest != "" {
			number, tag, gap = rest, "ref", ""
		}
		if !(phrase.Word{Text: number}).IsNumber() || len(number) > 12 || strings.Trim(gap, " #＃№!-") != "" && !strings.HasSuffix(gap, "#") {
			continue
		}
		switch signed := strings.HasSuffix(gap, "#") || strings.HasSuffix(gap, "＃"); {
		case tag == "incident" || tag == "failure" && signed && r.words[i-1].Text[0] > 0x7f:
			add("ticket:INC-"+number, "INC-"+number)
		case tag == "order" && len(number) >= 4:
			add("order:"+number, number)
		case tag == "ref" || signed && tag != "order" && (len(number) > 1 || repo() != "") && (i == 0 || !slices.Contains([]string{"build", "run", "job", "room"}, r.words[i-1].Text)):
			add("ref:"+strings.ToLower(repo())+"#"+number, repo()+"#"+number)
		}
	}
}
