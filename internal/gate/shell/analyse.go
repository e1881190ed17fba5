package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// MaxLength is the longest line, in bytes, that [Analyse] judges. A line is also
// [Opaque] when it nests deeper than 100 levels, or expands to more than
// 200,000 words and folder entries or to more than 16 MiB.
const MaxLength = 1 << 20

const (
	maxDepth = 100
	maxSteps = 200_000
	maxBytes = 16 * MaxLength
)

// Analyse judges line as bash would run it at the given place. The worst effect
// wins: destroy, then opaque, then change, then read.
func Analyse(line string, at Place) Verdict {
	if len(line) > MaxLength {
		return Verdict{Effect: Opaque, Reason: "The line is longer than 1 MiB, too long to judge."}
	}
	w := &walker{at: at, verdict: Verdict{Effect: Read}, seen: map[fact]bool{}}
	line = strings.TrimPrefix(line, "\ufeff")
	if strings.Contains(line, hole) {
		w.flag(Opaque, "", "holds a NUL byte")
		line = strings.ReplaceAll(line, hole, "")
	}
	w.start(strings.ReplaceAll(line, "\r\n", "\n"))
	if strings.Contains(line, "\r") {
		w.withCarriageReturns(line)
	}
	v := w.verdict
	if v.Effect == Destroy && (w.steps > maxSteps || w.bytes > maxBytes) { // not all that it reaches was seen
		v.Losses = append(v.Losses, Loss{Reason: v.Reason})
	}
	switch {
	case v.Effect != Read:
	case w.doubted != "":
		v.Effect, v.Reason = Opaque, w.doubted
	case len(v.Commands) == 0:
		v.Reason = "The line starts no program."
	case len(v.Commands) == 1:
		v.Reason = sentence(strings.Join(v.Commands[0].Argv, " "), "only reads")
	default:
		v.Reason = sentence(strings.Join(v.Commands[0].Argv, " "), "and the rest of the line only read")
	}
	return v
}

// A walker follows one line through its syntax tree and collects the verdict.
type walker struct {
	at      Place
	verdict Verdict
	doubted string // why the line is not Read, if nothing worse turns up
	seen    map[fact]bool

	scope
	source  string // the script being walked
	input   input
	funcs   map[string]function
	jumps   []scope  // the scopes at each break and continue of the current loop
	entered []string // where the last cd leads if it succeeds
	listed  *listing // what the last program prints
	scratch []string // the folders under /tmp that a cd has named outright

	superproject string // where the "git submodule foreach" that is being walked runs
	movesGit     bool   // a variable points git at another repository

	// A snapshot is taken before the whole line, so what the line first moves
	// into harm's way must be saved from where it lies now.
	shifted []Loss
	moved   []move

	depth, steps, bytes int
	ignoreOpaque        bool
}

// A move is a file that mv has taken from one path to another.
type move struct{ from, to string }

// A fact is an entry of one of the verdict's lists.
type fact struct {
	list *[]string
	text string
}

func (w *walker) start(line string) {
	w.scope = scope{dirs: []string{w.at.Dir}}
	if w.at.Home != "" {
		w.vars = map[string]word{"HOME": {text: w.at.Home}}
	}
	w.script(line)
}

// withCarriageReturns judges the line again as bash sees it. The parser takes a
// carriage return for a space; to bash it is a letter. Where it merely ends every
// line, the commands that it misspells fail, which is no reason to ask.
func (w *walker) withCarriageReturns(line string) {
	ends := strings.Count(line, "\r\n")
	w.ignoreOpaque = ends == strings.Count(line, "\r") && ends == strings.Count(line, "\n") &&
		!strings.Contains(line, "\\\r")
	commands := w.verdict.Commands
	w.start(strings.ReplaceAll(line, "\r", "␍"))
	if w.ignoreOpaque {
		w.verdict.Commands = commands
	}
}

// script walks shell text. Bash runs the lines before a syntax error, so they count.
func (w *walker) script(text string) {
	if !w.spend(1, len(text)) {
		return
	}
	defer func(outer string) { w.source = outer }(w.source)
	w.source = text
	var stmts []*syntax.Stmt
	for stmt, err := range syntax.NewParser().StmtsSeq(strings.NewReader(text)) {
		if err != nil {
			w.flag(Opaque, text, "does not parse as bash")
		} else {
			stmts = append(stmts, stmt)
		}
	}
	w.stmts(stmts)
}

// flag raises the verdict to effect. The first command to reach an effect is the reason.
func (w *walker) flag(effect Effect, subject, does string) {
	if rank(effect) > rank(w.verdict.Effect) && (effect != Opaque || !w.ignoreOpaque) {
		w.verdict.Effect, w.verdict.Reason = effect, sentence(subject, does)
	}
}

// doubt keeps the line from being Read, and leaves a routine change routine.
func (w *walker) doubt(subject, does string) {
	if w.doubted == "" && !w.ignoreOpaque {
		w.doubted = sentence(subject, does)
	}
}

// spend counts work, and reports whether the line is still within its limits.
func (w *walker) spend(steps, bytes int) bool {
	w.steps += steps
	w.bytes += bytes
	if w.steps <= maxSteps && w.bytes <= maxBytes {
		return true
	}
	w.ignoreOpaque = false
	w.flag(Opaque, "", "expands to more than 200,000 words or 16 MiB, too much to judge")
	return false
}

// enter goes one level down. When it returns true, the caller must call leave.
func (w *walker) enter() bool {
	if w.depth >= maxDepth {
		w.flag(Opaque, "", "nests more than 100 levels, too deep to judge")
		return false
	}
	if !w.spend(1, 0) {
		return false
	}
	w.depth++
	return true
}

func (w *walker) leave() { w.depth-- }

// add appends text to one of the verdict's lists, once.
func (w *walker) add(list *[]string, text string) {
	if key := (fact{list, text}); !w.seen[key] && w.spend(0, len(text)) {
		w.seen[key] = true
		*list = append(*list, text)
	}
}

// text returns a node as it was written.
func (w *walker) text(n syntax.Node) string {
	end := min(int(n.End().Offset()), len(w.source))
	return w.source[min(int(n.Pos().Offset()), end):end]
}

func rank(e Effect) int { return slices.Index([]Effect{Read, Change, Opaque, Destroy}, e) }

// sentence names a command, cut short and with control characters spelled out.
func sentence(subject, does string) string {
	if subject == "" {
		return "The line " + does + "."
	}
	var b strings.Builder
	for i, r := range subject {
		if i >= 80 {
			b.WriteString("…")
			break
		}
		if strconv.IsPrint(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return "`" + b.String() + "` " + does + "."
}
