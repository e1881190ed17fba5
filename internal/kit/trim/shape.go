package trim

import "strings"

// fits reports whether the whole of line has the shape. In a shape, a space
// stands for one or more blanks, and these escapes for:
//
//	\d  a number, which may hold dots, commas and colons
//	\w  a word, up to a blank or to the character that follows in the shape
//	\.  a row of dots
//	\_  any blanks, or none
//	\*  any text; once in a shape, at its end or before a space
//
// Regexps would be a hundred times slower, and compiled on every hook call.
func fits(shape, line string) bool {
	for shape != "" {
		c := shape[0]
		shape = shape[1:]
		if c != '\\' && c != ' ' {
			if line == "" || line[0] != c {
				return false
			}
			line = line[1:]
			continue
		}
		if c == '\\' {
			c, shape = shape[0], shape[1:]
		}
		n := 0
		switch c {
		case ' ', '_':
			n = indent(line)
		case 'd':
			for n < len(line) && (isDigit(line[n]) || n > 0 && n+1 < len(line) && isDigit(line[n+1]) && strings.IndexByte(".,:", line[n]) >= 0) {
				n++
			}
		case 'w':
			for n < len(line) && !isBlank(line[n]) && (shape == "" || line[n] != shape[0]) {
				n++
			}
		case '.':
			for n < len(line) && line[n] == '.' {
				n++
			}
		case '*':
			return shape == "" || endsIn(shape, line)
		}
		if n == 0 && c != '_' {
			return false
		}
		line = line[n:]
	}
	return line == ""
}

// endsIn tries a shape at the end of each word, the last first.
func endsIn(shape, line string) bool {
	for i := len(line) - 1; i > 0; i-- {
		if isBlank(line[i]) && !isBlank(line[i-1]) && fits(shape, line[i:]) {
			return true
		}
	}
	return false
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// indent counts the blanks that s starts with.
func indent(s string) int {
	n := 0
	for n < len(s) && isBlank(s[n]) {
		n++
	}
	return n
}

// plain removes a terminal's colour and cursor sequences, and trailing blanks.
func plain(line string) string {
	if before, rest, found := strings.Cut(line, "\x1b["); found {
		var b strings.Builder
		for b.WriteString(before); found; b.WriteString(before) {
			rest = strings.TrimLeft(rest, "0123456789;?")
			before, rest, found = strings.Cut(rest[min(1, len(rest)):], "\x1b[")
		}
		line = b.String()
	}
	for line != "" && (isBlank(line[len(line)-1]) || line[len(line)-1] == '\r') {
		line = line[:len(line)-1]
	}
	return line
}

// sameWords reports whether two lines have the same letters, in the same order.
func sameWords(a, b string) bool {
	for {
		for a != "" && !isLetter(a[0]) {
			a = a[1:]
		}
		for b != "" && !isLetter(b[0]) {
			b = b[1:]
		}
		if a == "" || b == "" || a[0] != b[0] {
			return a == b
		}
		a, b = a[1:], b[1:]
	}
}

// alarming reports whether free text holds a word of trouble. Options such as
// -Werror and names such as errors.c do not count.
func alarming(s string) bool {
	for i := 0; i < len(s); i++ {
		if !isLetter(s[i]) {
			continue
		}
		start := i
		for i < len(s) && isLetter(s[i]) {
			i++
		}
		word, labels := s[start:i], i < len(s) && s[i] == ':'
		switch word {
		case "FAIL", "FAILED", "ERROR", "ERR", "WARN", "WARNING", "SKIP", "TODO", "failed", "Failed", "denied", "Killed":
			return true
		}
		if strings.HasSuffix(s[:start], "# ") && (strings.EqualFold(word, "skip") || strings.EqualFold(word, "todo")) { // TAP takes any case
			return true
		}
		if labels && len(word) >= len("error") {
			// By suffix, since a message can land in the middle of another line.
			for _, label := range [...]string{"rror", "arning", "fatal", "panic", "xception"} {
				if strings.HasSuffix(word, label) {
					return true
				}
			}
		}
	}
	return false
}
