package ledger

import (
	"regexp"
	"slices"
	"strings"

	"otomo/internal/sys/text"
)

// A Flag is one value in the comma-separated list of a flag, in a file of
// command-line flags. The value must need no quoting.
type Flag struct {
	Name, Value string
}

func (f Flag) claim() record {
	return record{Kind: flagKind, Mark: f.Name, Ours: []string{text.Hash(f.Value)}}
}

func (f Flag) byHand() string {
	return f.Name + "=" + f.Value + "\n(or, if it has that flag, a comma and this value at the end of its list)\n"
}

// flagLists returns where each list of a flag starts and ends, inside any quotes.
func flagLists(text, name string) (lists [][2]int) {
	name = regexp.QuoteMeta(name)
	uses := regexp.MustCompile(`(?m)(?:^|[ \t\x{feff}])(?:#.*|` + name + `="([^"\n]*)"|` + name + `='([^'\n]*)'|"` + name + `=([^"\n]*)"|'` +
		name + `=([^'\n]*)'|` + name + `=((?:\\ |\S)*))`)
	for _, match := range uses.FindAllStringSubmatchIndex(text, -1) {
		for i := 2; i < len(match); i += 2 {
			if match[i] >= 0 {
				lists = append(lists, [2]int{match[i], match[i+1]})
			}
		}
	}
	return lists
}

func (f Flag) put(now content, r *record, _ bool) (edit, error) {
	if err := checkText(now.text); err != nil {
		return edit{}, err
	}
	shipped := f.claim()
	// Only the last use of a flag counts, so that is the one to extend.
	if lists := flagLists(now.text, f.Name); lists != nil {
		if last := lists[len(lists)-1]; slices.Contains(strings.Split(now.text[last[0]:last[1]], ","), f.Value) {
			r.Ours = shipped.Ours
			return edit{content: now}, nil
		}
	}
	rest := takeFlag(now, r).content
	text := rest.text
	r.Ours, r.Created, r.Padding = shipped.Ours, !rest.exists(), ""
	lists := flagLists(text, f.Name)
	if r.OwnLine = lists == nil; r.OwnLine {
		if strings.TrimPrefix(text, bom) != "" && !strings.HasSuffix(text, "\n") {
			r.Padding = lineEnd(text)
		}
		return edit{content: now.with(text + r.Padding + f.Name + "=" + f.Value + lineEnd(text))}, nil
	}
	last, comma := lists[len(lists)-1], ","
	if last[0] == last[1] {
		comma = ""
	}
	return edit{content: now.with(text[:last[1]] + comma + f.Value + text[last[1]:])}, nil
}

// takeFlag removes our value, and the flag's line if we added that and it holds no other.
func takeFlag(now content, r *record) edit {
	text := now.text
	for _, list := range slices.Backward(flagLists(text, r.Mark)) {
		before, after := text[:list[0]], text[list[1]:]
		others := slices.DeleteFunc(strings.Split(text[list[0]:list[1]], ","), r.owns)
		lineStart, bare := strings.CutSuffix(before, r.Mark+"=")
		if lineRest, ends := strings.CutPrefix(after, lineEnd(text)); len(others) == 0 && r.OwnLine && bare && (ends || after == "") {
			if before, after = lineStart, lineRest; after == "" {
				before = strings.TrimSuffix(before, r.Padding)
			}
		}
		text = before + strings.Join(others, ",") + after
	}
	if !now.exists() || r.Created && text == "" {
		return edit{}
	}
	return edit{content: now.with(text)}
}
