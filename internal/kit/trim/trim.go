// Package trim shortens the output of a command that has run, for a model to read.
//
// It folds only lines that it recognises as noise, so a line that it has never
// seen always stays, and it leaves alone whatever a command was run to show.
package trim

import (
	"bytes"
	"strings"

	"otomo/internal/sys/text"
)

const (
	// leastSaving, in bytes and as a fraction, is what makes a note worth reading.
	leastSaving, leastShare = 256, 5
	// leastRepeats is how many copies of a line it takes to count them instead.
	leastRepeats = 3
)

// Fold returns output without its noise, ending in a line that says what was
// folded. If that would save little, or command was run to show its output,
// folded is false and short is output. Pass failed as false if it is not known:
// failures stay either way, and it only adds the step that each happened in.
func Fold(command, output string, failed bool) (short string, folded bool) {
	if len(output) <= leastSaving || isData(output) || showsContent(command) {
		return output, false
	}
	f := &folding{recogniser: newRecogniser(output), failed: failed}
	for line := range strings.Lines(output) {
		f.addRedrawn(strings.TrimRight(line, "\r\n"))
	}
	short = f.finish()
	if saved := len(output) - len(short); saved < leastSaving || saved < len(output)/leastShare {
		return output, false
	}
	return short, true
}

// A folding is one pass over an output.
type folding struct {
	*recogniser
	failed bool
	quote  quote

	out    bytes.Buffer
	counts [kinds]int
	// last and lastKind are the line before, whether or not it was kept.
	last     string
	lastKind kind
	// copies counts the times that last has come again, and repeats all such lines.
	copies, repeats int
}

// addRedrawn adds each state of a line that carriage returns have drawn over.
func (f *folding) addRedrawn(line string) {
	state, rest, more := strings.Cut(line, "\r")
	for more {
		var next string
		next, rest, more = strings.Cut(rest, "\r")
		if bare := plain(state); bare != "" {
			f.add(state, sameWords(bare, plain(next)) && !alarming(bare))
		}
		state = next
	}
	f.add(state, false)
}

func (f *folding) add(line string, overdrawn bool) {
	bare := plain(line)
	depth := indent(bare)
	bare = bare[depth:]
	if f.quote.holds(line, bare, depth) {
		f.keep(line)
		return
	}
	k := progress
	if !overdrawn {
		k = f.kindOf(bare)
	}
	switch {
	case bare == "" && f.lastKind != signal:
	case k == signal, k == testDetail && f.lastKind == signal, k == folder && (f.failed || f.troubled()):
		if f.lastKind == signal && line == f.last && f.out.Len() > 0 {
			f.copies++
			return
		}
		f.keep(line)
		f.quote.open(bare, depth)
	default:
		f.countCopies()
		f.counts[k]++
		f.last, f.lastKind = line, k
	}
}

func (f *folding) keep(line string) {
	f.countCopies()
	f.restoreStep()
	f.write(line)
	f.last, f.lastKind = line, signal
}

func (f *folding) write(line string) {
	f.out.WriteString(line)
	f.out.WriteByte('\n')
}

// restoreStep brings back the line before, if it says where the next comes from.
func (f *folding) restoreStep() {
	if k := f.lastKind; k == testStart || f.failed && (k == building || k == installing || k == progress) {
		f.counts[k]--
		f.write(f.last)
	}
}

func (f *folding) countCopies() {
	if f.copies >= leastRepeats {
		f.write("[the line above, " + text.Count(f.copies, "more time") + "]")
		f.repeats += f.copies
	} else {
		for range f.copies {
			f.write(f.last)
		}
	}
	f.copies = 0
}

func (f *folding) finish() string {
	f.countCopies()
	f.restoreStep()
	f.counts[progress] += f.counts[testProgress] + f.counts[folder]
	var parts []string
	for k, n := range f.counts {
		if noun := kind(k).noun(); n > 0 && noun != "" {
			parts = append(parts, text.Count(n, noun))
		}
	}
	if f.repeats > 0 {
		parts = append(parts, text.Count(f.repeats, "repeated line"))
	}
	if parts == nil {
		parts = []string{text.Count(f.counts[testStart]+f.counts[testDetail], "test heading")}
	}
	note := "[folded: " + strings.Join(parts, ", ")
	if f.failed {
		note += "; the command failed"
	}
	f.write(note + "]")
	return f.out.String()
}
