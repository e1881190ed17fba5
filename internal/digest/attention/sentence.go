package attention

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"otomo/internal/api"
	"otomo/internal/digest/intake"
)

// DefaultPriority is that of a rule which gives none.
const DefaultPriority = 50

// "After" a time from evening on, in minutes, means until morning and not until midnight.
const (
	evening = 16 * 60
	morning = "08:00"
)

// A token is a word, or a phrase in quotes.
type token struct {
	text, lower string
	quoted      bool
}

func tokenise(s string) (tokens []token) {
	for i, part := range strings.Split(strings.NewReplacer("“", `"`, "”", `"`, "’", "'").Replace(s), `"`) {
		if i%2 == 1 {
			tokens = append(tokens, token{text: part, quoted: true})
			continue
		}
		for word := range strings.FieldsSeq(part) {
			if word = strings.Trim(word, ",.;!"); word != "" {
				tokens = append(tokens, token{text: word, lower: strings.ToLower(word)})
			}
		}
	}
	return tokens
}

// A sentence is a rule in plain English, while it is being read.
type sentence struct {
	rest []token
	// sources holds those that were seen, by id and by name in small letters.
	sources map[string]string
	rule    api.Rule
	// excepting is set after "except", and refusing after an opening "never".
	excepting, refusing bool
	// last is the field of the latest condition, and joined the word after it.
	last   *[]string
	joined string
	// exceptedTimes counts the conditions on hours and days that follow "except".
	exceptedTimes int
}

// ParseRule reads a rule such as "hold Slack after 18:00 unless from Ilka" with no
// model. It guesses nothing: a word that it cannot place is an error.
func ParseRule(words string, sources map[string]string) (api.Rule, error) {
	s := &sentence{rest: tokenise(words), sources: sources, rule: api.Rule{Priority: DefaultPriority}}
	for len(s.rest) > 0 {
		if err := s.step(); err != nil {
			return api.Rule{}, err
		}
	}
	switch {
	case s.rule.Action == "":
		return api.Rule{}, errors.New("begin with what to do: ignore, hold, digest or notify")
	case s.exceptedTimes > 1 && s.rule.Hours != "" && len(s.rule.Days) > 0:
		return api.Rule{}, errors.New("an exception for some hours of some days takes two rules")
	}
	return Check(s.rule)
}

// take consumes the next word if it is one of some, given with spaces between.
func (s *sentence) take(words string) bool {
	found := len(s.rest) > 0 && slices.Contains(strings.Fields(words), s.rest[0].lower)
	if found {
		s.rest = s.rest[1:]
	}
	return found
}

const filler = `me of about all any anything everything every the a an it its it's they are is that which when whenever if there there's
	notification notifications message messages alerts item items on in at to with please always only says say saying contains contain
	containing mentioning has have comes come by my for during`

func (s *sentence) step() error {
	word := s.rest[0]
	switch {
	case s.rule.Action == "" && s.action():
	case word.quoted:
		s.rest = s.rest[1:]
		return s.add(&s.match().Contains, word.text)
	case s.take("except unless but not without"):
		s.excepting, s.last = true, nil
	case s.take("and or"):
		s.joined = word.lower
	case s.span(), s.hours(), s.days():
	case s.take("from"):
		s.take("the my")
		return s.from()
	default:
		return s.condition()
	}
	return nil
}

func (s *sentence) action() bool {
	switch {
	case s.take("never don't not stop"):
		s.refusing = true
	case s.take("do"):
	case !s.refusing && s.take("ignore mute skip drop silence"), s.refusing && s.take("notify alert tell interrupt ping show digest"):
		s.rule.Action = api.RuleIgnore
	case s.refusing:
		return false
	case s.take("hold delay defer batch"):
		s.rule.Action = api.RuleHold
	case s.take("digest summarise summarize"):
		s.rule.Action = api.RuleDigest
	case s.take("notify alert tell interrupt ping"):
		s.rule.Action = api.RuleNotify
	default:
		return false
	}
	return true
}

func (s *sentence) match() *api.RuleMatch {
	if s.excepting {
		return &s.rule.Unless
	}
	return &s.rule.Match
}

func (s *sentence) add(field *[]string, value string) error {
	if s.joined == "or" && s.last != nil && s.last != field {
		return errors.New(`a rule's conditions must all hold, so "or" between two kinds of condition takes two rules`)
	}
	*field, s.last, s.joined = append(*field, value), field, ""
	return nil
}

// source consumes the name of a source, which may be of several words.
func (s *sentence) source() string {
	for n := min(3, len(s.rest)); n > 0; n-- {
		var words []string
		for _, t := range s.rest[:n] {
			words = append(words, t.lower)
		}
		name := strings.Join(words, " ")
		id := s.sources[name]
		if known := intake.Source(name); id == "" && !slices.Contains(words, "") && (strings.EqualFold(intake.Name(known), name) && intake.Name(known) != known || n == 1 && isHost(name)) {
			id = known
		}
		if id != "" {
			s.rest = s.rest[n:]
			return id
		}
	}
	return ""
}

func isHost(word string) bool {
	return strings.Contains(word, ".") && !strings.ContainsAny(word, "#@/") && unicode.IsLetter(rune(word[len(word)-1]))
}

func isName(t token) bool {
	first, _ := utf8.DecodeRuneInString(t.text)
	return !t.quoted && unicode.IsLetter(first) && !unicode.IsLower(first) && dayNamed(t.lower) == ""
}

func (s *sentence) from() error {
	if id := s.source(); id != "" {
		return s.add(&s.match().Sources, id)
	}
	if len(s.rest) == 0 {
		return errors.New(`a source or a sender must follow "from"`)
	}
	first := s.rest[0]
	name := []string{first.text}
	for s.rest = s.rest[1:]; isName(first) && len(s.rest) > 0 && isName(s.rest[0]) && s.sources[s.rest[0].lower] == ""; s.rest = s.rest[1:] {
		name = append(name, s.rest[0].text)
	}
	return s.add(&s.match().From, strings.Join(name, " "))
}

func (s *sentence) condition() error {
	word, m := s.rest[0], s.match()
	intent := cmp.Or(map[string]string{"failed": "failure", "error": "failure"}[strings.TrimSuffix(word.lower, "s")], strings.TrimSuffix(word.lower, "s"))
	_, number, _ := strings.Cut(strings.Replace(word.text, "-", "#", 1), "#")
	switch {
	case s.take(filler):
		return nil
	case slices.Contains(Choices().Intents, intent):
		if s.rest = s.rest[1:]; intent == string(intake.Review) {
			s.take("request requests")
		}
		return s.add(&m.Intents, intent)
	case s.take("critical"):
		return s.add(&m.Urgencies, word.lower)
	}
	if id := s.source(); id != "" {
		return s.add(&m.Sources, id)
	}
	switch {
	case number != "" && unicode.IsDigit(rune(number[len(number)-1])):
		s.rest = s.rest[1:]
		return s.add(&m.Entities, word.text)
	case word.text[0] == '#', s.last == &m.From && s.joined != "" && isName(word):
		return s.from()
	}
	return fmt.Errorf(`cannot place %.40q: put words to look for in double quotes, and "from" before a sender`, word.text)
}

// span reads "30 minutes" or "an hour".
func (s *sentence) span() bool {
	if len(s.rest) < 2 {
		return false
	}
	n, err := strconv.Atoi(s.rest[0].lower)
	if slices.Contains([]string{"a", "an", "one"}, s.rest[0].lower) {
		n, err = 1, nil
	}
	unit := map[string]int{"minute": 1, "min": 1, "hour": 60, "day": 1440}[strings.TrimSuffix(s.rest[1].lower, "s")]
	if err != nil || unit == 0 {
		return false
	}
	s.rule.HoldMinutes, s.rest = min(n, 1<<20)*unit, s.rest[2:]
	return true
}

// clock consumes a time of day, as it was written.
func (s *sentence) clock() string {
	if len(s.rest) == 0 {
		return ""
	}
	written := s.rest[0].lower
	if s.rest = s.rest[1:]; len(s.rest) > 0 && (s.rest[0].lower == "am" || s.rest[0].lower == "pm") {
		written, s.rest = written+s.rest[0].lower, s.rest[1:]
	}
	return written
}

func (s *sentence) hours() bool {
	before := s.rest
	var hours string
	outside := s.take("outside")
	switch {
	case s.take("after"):
		hours = s.clock() + "-0"
		if from, _, err := parseHours(hours); err == nil && from >= evening && s.rule.Hours == "" {
			hours = strings.TrimSuffix(hours, "0") + morning
		}
	case s.take("before"):
		hours = "0-" + s.clock()
	default:
		s.take("between from of")
		if hours = s.clock(); !strings.ContainsAny(hours, "-–") && s.take("and to until till -") {
			hours += "-" + s.clock()
		}
	}
	from, to, err := parseHours(hours)
	if err != nil {
		s.rest = before
		return false
	}
	// In "9 to 5", five is in the afternoon.
	if start, end, _ := strings.Cut(hours, "-"); len(start) <= 2 && len(end) == 1 && 0 < to && to < from && from <= 12*60 {
		to += 12 * 60
	}
	if outside != s.inverts() {
		from, to = to, from
	}
	if earlierFrom, earlierTo, err := parseHours(s.rule.Hours); err == nil { // "after 18 and before 9"
		from, to = cmp.Or(from, earlierFrom), cmp.Or(to, earlierTo)
	}
	s.rule.Hours = formatHours(from, to)
	return true
}

// inverts notes a condition on time, and reports whether it is the exception itself.
func (s *sentence) inverts() bool {
	inverts := s.excepting && isEmpty(s.rule.Unless)
	if inverts {
		s.exceptedTimes++
	}
	s.joined = ""
	return inverts
}

func (s *sentence) days() bool {
	week := Choices().Days
	var days []string
	switch day := dayNamed(s.rest[0].lower); {
	case s.take("weekend weekends"):
		days = week[5:]
	case s.take("weekday weekdays workdays"):
		days = week[:5]
	case day != "":
		days, s.rest = []string{day}, s.rest[1:]
	default:
		return false
	}
	if !s.inverts() {
		s.rule.Days = append(s.rule.Days, days...)
		return true
	}
	if s.rule.Days == nil {
		s.rule.Days = Choices().Days
	}
	s.rule.Days = slices.DeleteFunc(s.rule.Days, func(day string) bool { return slices.Contains(days, day) })
	return true
}
