package shell

import (
	"slices"
	"strings"
)

const (
	grepOptions = `* -e:f<m:A:B:C:d:D: --regexp: --file< --max-count: --after-context: --before-context: --context: --directories:
		--devices: --include: --exclude: --exclude-dir: --exclude-from< --label: --binary --binary-files: --recursive --dereference-recursive`
	rgOptions = `-abcFHhiILlNnoPpqSsUuVvwx0.e:f<g:m:A:B:C:t:T:r:j:M:E:d: --regexp: --file< --glob: --iglob: --type: --type-not:
		--type-add: --max-count: --after-context: --before-context: --context: --replace: --max-depth: --max-columns: --max-filesize:
		--sort: --sortr: --color: --colors: --threads: --encoding: --engine: --ignore-file< --no-* --files --files-with* --count
		--count-matches --hidden --follow --fixed-strings --ignore-case --smart-case --case-sensitive --word-regexp --line-regexp
		--line-number --invert-match --only-matching --with-filename --heading --column --vimgrep --json --stats --multiline
		--multiline-dotall --pcre2 --text --null --quiet --trim --type-list --passthru --pretty --unrestricted --max-columns-preview`
)

func (c *call) grep() {
	options := grepOptions
	if c.name == "rg" {
		options = rgOptions
	}
	p := c.strict(c.args[1:], options)
	if p.has("--files --type-list") && c.name == "rg" {
		return
	}
	files := p.operands
	if !p.has("-e -f --regexp --file") && len(files) > 0 && !files[0].globbed {
		files = files[1:]
	}
	follows := c.name == "rg" && p.has("-L --follow") || c.name != "rg" && p.has("-R --dereference-recursive")
	c.verdict.BlindReads = c.verdict.BlindReads || follows || p.vague
	switch {
	case c.name != "rg" && !follows && !p.has("-r --recursive -d --directories"):
		c.read(files...)
	case len(files) > 0:
		c.search(files...)
	case c.name != "rg" || !c.input.piped && c.input.text == nil:
		c.search(word{text: "."})
	}
}

func (c *call) jq() {
	// These options take a name and a value, which the option parser cannot say.
	var args []word
	for rest := c.args[1:]; len(rest) > 0; rest = rest[1:] {
		if len(rest) > 2 && in("--arg --argjson --slurpfile --rawfile", rest[0].text) && !rest[1].splits && !rest[2].splits {
			if strings.HasSuffix(rest[0].text, "file") {
				c.read(rest[2])
			}
			rest = rest[2:]
		} else {
			args = append(args, rest[0])
		}
	}
	p := c.options(args, "-L: --indent: --from-file")
	files := p.operands
	if !p.has("-f --from-file") && len(files) > 0 && !files[0].globbed {
		files = files[1:]
	}
	c.read(files...)
	c.verdict.BlindReads = c.verdict.BlindReads || p.vague || containsAny(p.operand(0), "import include "+hole) || p.has("-f --from-file")
}

// program separates the text of a sed or awk program from the files that it reads.
func (c *call) program(p parsed, options string) (text string, files []word) {
	scripts, files := p.values(options), p.operands
	if p.has("-f --file") {
		c.is(Opaque, "runs a program from a file")
	} else if len(scripts) == 0 && len(files) > 0 {
		scripts, files = files[:1], files[1:]
	}
	for _, script := range scripts {
		if !script.known() || script.globbed {
			c.is(Opaque, "runs a program that is known only when the line runs")
		}
		text += script.text + "\n"
	}
	return text, files
}

func (c *call) sed() {
	p := c.strict(c.args[1:], `-nErsuze:f<l:i? --quiet --silent --regexp-extended --separate --unbuffered --null-data --posix
		--sandbox --debug --expression: --file< --line-length: --in-place --follow-symlinks`)
	script, files := c.program(p, "-e --expression")
	c.read(files...)
	if p.has("-i --in-place") {
		c.is(Change, "edits files in place")
		for _, file := range files {
			c.write(file)
		}
	}
	for s := script; ; {
		if s = strings.TrimLeft(s, " \t\n;{}!,$~+0123456789IM"); s == "" {
			return
		}
		command, ok := s[0], true
		line, next, _ := strings.Cut(s[1:], "\n")
		switch s = s[1:]; command {
		case '/':
			s, ok = skipDelimited(s, '/', true)
		case '\\':
			s, ok = skipDelimited(s[1:], s[0], true)
		case 's', 'y':
			delimiter := s[0]
			if s, ok = skipDelimited(s[1:], delimiter, command == 's'); ok {
				s, ok = skipDelimited(s, delimiter, false)
			}
			s = strings.TrimLeft(s, "gpiImM0123456789 \t") // the flags e and w are met next, as commands
		case '#':
			s = next
		case 'a', 'i', 'c':
			s = next // a continued line is judged as commands, which errs on the safe side
			if strings.HasSuffix(line, `\`) {
				c.doubt("has text that is hard to tell from commands")
			}
		case ':', 'b', 't', 'T':
			s = strings.TrimLeft(s, " \t")
			s = s[strings.IndexAny(s, "; \t\n"):]
		case 'r', 'R':
			c.read(word{text: strings.TrimLeft(line, " \t")})
			s = next
		case 'w', 'W':
			c.overwrite(word{text: strings.TrimLeft(line, " \t")})
			s = next
		default:
			ok = strings.IndexByte("pPdDnNgGhHxlqQzF=", command) >= 0
		}
		if !ok || !c.spend(1, len(line)) {
			c.is(Opaque, "has a script that runs commands or is not understood")
			return
		}
	}
}

// skipDelimited returns what follows the next delimiter on this line. In a
// regular expression, a delimiter inside brackets does not count.
func skipDelimited(s string, delimiter byte, regex bool) (rest string, ok bool) {
	if strings.IndexByte("\n\\[]", delimiter) >= 0 || delimiter >= 0x80 {
		return "", false
	}
	for i := 0; i < len(s) && s[i] != '\n'; i++ {
		switch {
		case s[i] == '\\':
			i++
		case s[i] == delimiter:
			return s[i+1:], true
		case s[i] == '[' && regex:
			n := bracketLength(s[i:])
			if n == 0 {
				return "", false
			}
			i += n - 1
		}
	}
	return "", false
}

// bracketLength returns the length of the [...] that s starts with, or 0.
func bracketLength(s string) int {
	i := len(s) - len(strings.TrimPrefix(strings.TrimPrefix(s[1:], "^"), "]"))
	for ; i+1 < len(s) && s[i] != '\n'; i++ {
		if s[i] == ']' {
			return i + 1
		}
		if s[i] == '[' && strings.IndexByte(":.=", s[i+1]) >= 0 {
			end := strings.Index(s[i+2:], s[i+1:i+2]+"]")
			if end < 0 {
				return 0
			}
			i += end + 3
		}
	}
	return 0
}

func (c *call) awk() {
	p := c.strict(c.args[1:], "+ -F:v:f<e:i: --field-separator: --assign: --file< --source: --include:")
	text, files := c.program(p, "-e --source")
	c.read(slices.DeleteFunc(slices.Clone(files), func(a word) bool { return strings.Contains(a.prefix(), "=") && !exists(c.path(a)) && !a.splits })...)
	switch includes := p.values("-i --include"); {
	case len(includes) == 1 && includes[0].text == "inplace":
		c.is(Change, "edits files in place")
	case len(includes) > 0:
		c.is(Opaque, "runs a program from a file")
	}
	if slices.ContainsFunc(files, func(a word) bool { return strings.HasPrefix(a.text, "/inet") }) || !awkOnlyPrints(text) {
		c.is(Opaque, "has a program that may run commands or open files")
	}
}

// awkOnlyPrints reports whether an awk program neither starts a command nor opens a file.
func awkOnlyPrints(s string) bool {
	if containsAny(strings.ReplaceAll(s, "\\\n", ""), "system getline ARGV SYMTAB extension") {
		return false
	}
	if !strings.ContainsAny(s, "|>@") {
		return true
	}
	if len(s) > 32<<10 || strings.Contains(s, "\\\n") {
		return false
	}
	printing, depth, last := false, 0, byte('{')
	for i := 0; i < len(s); i++ {
		b := s[i]
		switch {
		case b == ' ' || b == '\t':
			continue
		case b == '"' || b == '/' && strings.IndexByte("{}(,;!~&|=\n", last) >= 0:
			rest, ok := skipDelimited(s[i+1:], b, false)
			// Awks disagree on whether a slash in brackets ends a pattern.
			if body := s[i : len(s)-len(rest)]; !ok || b == '/' && !balanced(body) {
				return false
			}
			i, b = len(s)-len(rest)-1, '"'
		case b == '/':
			// This is a division or a pattern. If both readings are possible, the rest must be plain.
			if line, _, _ := strings.Cut(s[i+1:], "\n"); strings.Contains(line, "/") && mayStartPattern(s[:i]) {
				return !strings.ContainsAny(s[i:], "|>@")
			}
		case strings.HasPrefix(s[i:], "||"):
			i++
		case b == '|' || b == '@' || b == '#' || b == '\\' || b == '>' && printing && depth <= 0:
			return false
		case strings.HasPrefix(s[i:], "print") && !printing:
			printing, depth = true, 0
		case b == '(':
			depth++
		case b == ')':
			depth--
		case b == ';' || b == '}' || b == '{':
			printing = false
		}
		last = b
	}
	return true
}

// balanced reports whether every bracket in a pattern is plainly closed.
func balanced(pattern string) bool {
	return strings.LastIndexByte(pattern, '[') <= strings.LastIndexByte(pattern, ']') &&
		!containsAny(pattern, `[] [^] \]`) && strings.Count(pattern, "[") <= strings.Count(pattern, "]")
}

// mayStartPattern reports whether a slash after this awk text could be other than a division.
func mayStartPattern(before string) bool {
	before = strings.TrimRight(before, " \t")
	return before == "" || hasSuffix(before, "print printf return else do case in exit length ) } + - * / % ^ < > ? : [ $")
}
