package shell

import "strings"

// A spec lists a program's options, separated by spaces: "-abk: --all --key:".
// A mark after an option says what value it takes:
//
//	:  any text
//	?  text that is attached, or none (every long option allows that)
//	<  a file that is read
//	>  a file that is written
//	@  a file that lists other files to read
//
// A long option that ends in * stands for all that start so. "#" allows a
// number such as -20, "*" any option at all, and "+" ends the options at the
// first operand.
type spec = string

const marks = ":?<>@"

type option struct {
	name  string
	mark  byte
	value word
}

// parsed is a command's arguments, sorted by a spec.
type parsed struct {
	options  []option
	operands []word
	dashes   int  // how many operands come before "--"; -1 without it
	unlisted bool // an option is abbreviated or not in the spec
	vague    bool // an unknown word may be any option
}

func parse(args []word, s spec) parsed {
	p := parsed{dashes: -1}
	inOrder := strings.HasPrefix(s, "+")
	for len(args) > 0 {
		arg := args[0]
		text := arg.prefix()
		switch {
		case arg.text == "--":
			p.dashes = len(p.operands)
			p.operands = append(p.operands, args[1:]...)
			return p
		case len(text) < 2 || text[0] != '-':
			p.vague = p.vague || arg.vague()
			if inOrder {
				p.operands = args
				return p
			}
			p.operands, args = append(p.operands, arg), args[1:]
		case text[1] == '-':
			name, _, attached := strings.Cut(text, "=")
			p.vague = p.vague || arg.splits || !attached && !arg.known()
			o, exact := longOption(s, name)
			p.unlisted = p.unlisted || !exact
			if args = args[1:]; attached {
				o.value = arg.from(len(name) + 1)
			} else if o.mark != 0 {
				o.value, args = p.take(args)
			}
			p.options = append(p.options, o)
		default:
			args = p.bundle(arg, args[1:], s)
		}
	}
	return p
}

// bundle parses short options such as -xzf FILE, and returns the arguments that remain.
func (p *parsed) bundle(arg word, rest []word, s spec) []word {
	p.vague = p.vague || arg.splits
	for i := 1; i < len(arg.text); i++ {
		if arg.text[i] == hole[0] || i > 64 {
			p.vague = true
			break
		}
		mark, listed := shortOption(s, arg.text[i])
		p.unlisted = p.unlisted || !listed
		o := option{name: "-" + arg.text[i:i+1], mark: mark}
		if mark != 0 {
			o.value = arg.from(i + 1)
			if o.value.text == "" && mark != '?' {
				o.value, rest = p.take(rest)
			}
			// If the value turns out empty, the next argument takes its place.
			p.vague = p.vague || mark != '?' && arg.text[i+1:] == hole && !arg.number
			i = len(arg.text)
		}
		p.options = append(p.options, o)
	}
	return rest
}

func (p *parsed) take(args []word) (word, []word) {
	if len(args) == 0 {
		return word{}, nil
	}
	// A number that a failed command left empty hands its place to the next option.
	p.vague = p.vague || args[0].splits || args[0].number && len(args) > 1 && strings.HasPrefix(args[1].text, "-")
	return args[0], args[1:]
}

func shortOption(s spec, letter byte) (mark byte, listed bool) {
	for token := range strings.FieldsSeq(s) {
		if token == "#" && '0' <= letter && letter <= '9' {
			return 0, true
		}
		if token[0] != '-' || token[1] == '-' || strings.IndexByte(marks+"-", letter) >= 0 {
			continue
		}
		if i := strings.IndexByte(token, letter); i > 0 {
			if i+1 < len(token) && strings.IndexByte(marks, token[i+1]) >= 0 {
				mark = token[i+1]
			}
			return mark, true
		}
	}
	return 0, false
}

// longOption resolves name, which may be an abbreviation.
func longOption(s spec, name string) (o option, exact bool) {
	o.name = name
	for token := range strings.FieldsSeq(s) {
		if stem, ok := strings.CutSuffix(token, "*"); ok && stem != "" && strings.HasPrefix(name, stem) {
			return option{name: name}, true
		}
		if !strings.HasPrefix(token, name) {
			continue
		}
		match := option{name: strings.TrimRight(token, marks)}
		if match.name != token {
			match.mark = token[len(token)-1]
		}
		if match.name == name {
			return match, true
		}
		if o.name == name {
			o = match
		}
	}
	// It may be another option's full name, so it must not swallow an argument.
	if o.mark == ':' {
		o.mark = 0
	}
	return o, false
}

// has reports whether any of the named options was given.
func (p parsed) has(names string) bool { return len(p.values(names)) > 0 }

// values returns the value of each use of the named options.
func (p parsed) values(names string) (values []word) {
	for _, o := range p.options {
		if in(names, o.name) {
			values = append(values, o.value)
		}
	}
	return values
}

// dryRun reports whether one of the named options asks for a rehearsal, and nothing can undo that.
func (p parsed) dryRun(names string) bool {
	for _, o := range p.options {
		if hasPrefix(o.name, "--no-d --no-n") {
			return false
		}
	}
	return p.has(names) && !p.vague
}

// operand returns the text of an operand, or "" past the last.
func (p parsed) operand(i int) string {
	if i < len(p.operands) {
		return p.operands[i].text
	}
	return ""
}

// in reports whether s is an item of a space-separated list. Lists are
// constants, so the tables cost nothing at start-up.
func in(list, s string) bool {
	if s == "" || !strings.Contains(list, s) {
		return false
	}
	return anyItem(list, s, func(s, item string) bool { return s == item })
}

func hasPrefix(s, list string) bool   { return anyItem(list, s, strings.HasPrefix) }
func hasSuffix(s, list string) bool   { return anyItem(list, s, strings.HasSuffix) }
func containsAny(s, list string) bool { return anyItem(list, s, strings.Contains) }

func anyItem(list, s string, match func(s, item string) bool) bool {
	for item := range strings.FieldsSeq(list) {
		if match(s, item) {
			return true
		}
	}
	return false
}

func isNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }
