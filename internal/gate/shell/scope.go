package shell

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxDirs is how many possible working folders are followed.
const maxDirs = 8

// A scope is what is known of the shell at one point. Its map and slice are
// never changed in place, so a copy is a snapshot.
type scope struct {
	vars map[string]word // a variable that is absent is unknown
	dirs []string        // the folders that the shell may be in; "" is an unknown one
}

func (s scope) equal(o scope) bool { return maps.Equal(s.vars, o.vars) && len(s.dirs) == len(o.dirs) }

// merge keeps what holds both in the current scope and in other.
func (w *walker) merge(other scope) {
	w.spend(len(w.vars)/16, 0)
	if !maps.Equal(w.vars, other.vars) {
		vars := map[string]word{}
		for name, a := range w.vars {
			if b, ok := other.vars[name]; ok && a == b {
				vars[name] = a
			} else if a.numeric() && b.numeric() {
				vars[name] = word{text: hole, number: true}
			}
		}
		w.vars = vars
	}
	dirs := slices.Clip(other.dirs)
	for _, dir := range w.dirs {
		if len(dirs) >= maxDirs && !slices.Contains(dirs, dir) {
			dir = ""
		}
		if !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	w.dirs = dirs
}

func (w *walker) set(name string, value word) {
	if !w.spend(1+len(w.vars)/4, 0) {
		return
	}
	vars := map[string]word{name: value}
	for other, v := range w.vars {
		if other != name {
			vars[other] = v
		}
	}
	w.vars = vars
}

func (w *walker) variable(name string) word {
	if v, ok := w.vars[name]; ok && name != "_" && name != "REPLY" {
		return v
	}
	if name == "PWD" && len(w.dirs) == 1 && w.dirs[0] != "" {
		return word{text: w.dirs[0]}
	}
	return word{text: hole, number: in("? $ # RANDOM SECONDS LINENO UID EUID PPID EPOCHSECONDS", name)}
}

// assign sets a shell variable, which the environment may already export.
func (w *walker) assign(name string, value word) {
	if !syntax.ValidName(name) || steers(name) && !harmless(name, value) {
		w.flag(Opaque, strings.ReplaceAll(name, hole, "…")+"=…", "sets a variable that can change what runs")
	}
	w.noteVariable(name)
	w.set(name, value)
}

func (w *walker) noteVariable(name string) {
	w.add(&w.verdict.Sets, name)
	w.movesGit = w.movesGit || in("GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR", name)
}

// export judges a variable that is handed to a program.
func (w *walker) export(name string, value word) {
	(&call{walker: w, dir: w.dirs[0]}).mention(value)
	w.noteVariable(name)
	switch {
	case harmless(name, value):
	case steers(name):
		w.flag(Opaque, name+"=…", "sets a variable that can change what runs")
	default:
		w.doubt(name+"=…", "hands a program a variable whose effect is not known")
	}
}

// steers reports whether the shell or a common program acts on the variable.
func steers(name string) bool {
	return in(`PATH IFS HOME PWD OLDPWD CDPATH ENV SHELL SHELLOPTS GLOBIGNORE GLOBSORT EXECIGNORE POSIXLY_CORRECT
		PS0 PS1 PS2 PS3 PS4 PROMPT_COMMAND RANDOM SRANDOM SECONDS OPTIND LINENO UID EUID PPID GROUPS SHLVL FUNCNAME
		PIPESTATUS DIRSTACK EPOCHSECONDS EPOCHREALTIME MAILCHECK TMOUT TMPDIR VISUAL BROWSER GCONV_PATH LOCPATH NLSPATH
		MAGIC GZIP MORE TAPE GOFLAGS GOROOT GOENV GOTOOLCHAIN NODE_OPTIONS NODE_PATH RUBYOPT RUSTC_WRAPPER MANOPT
		MANPATH MANROFFOPT AWKPATH AWKLIBPATH`, name) ||
		hasPrefix(name, `LD_ GIT_ BASH HIST LESS XDG_ SSH_ SUDO_ SYSTEMD_ DBUS_ PYTHON PERL GH_ DOCKER_ BAT_ RIPGREP_
			GREP_ TAR_ XZ_ RSYNC_ MISE_ OMARCHY_ RUSTUP_`) ||
		hasSuffix(name, "PAGER EDITOR _proxy _PROXY")
}

// harmless reports whether the variable only changes how things are shown or labelled.
func harmless(name string, value word) bool {
	switch {
	case strings.HasSuffix(name, "PAGER"):
		return value.text == "" || value.text == "cat"
	case strings.HasSuffix(name, "EDITOR"):
		return in("true :", value.text)
	}
	return hasPrefix(name, "LC_ GIT_AUTHOR_ GIT_COMMITTER_") ||
		in(`LANG LANGUAGE TZ TERM COLUMNS LINES NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE TIME_STYLE BLOCK_SIZE
			QUOTING_STYLE GREP_COLORS LS_COLORS MANWIDTH SYSTEMD_COLORS GIT_OPTIONAL_LOCKS GIT_TERMINAL_PROMPT CI`, name)
}

// assigned walks the right side of an assignment and returns the value.
func (w *walker) assigned(a *syntax.Assign) word {
	w.arithmetic(a.Index)
	value := w.value(a.Value)
	if a.Array != nil {
		for _, elem := range a.Array.Elems {
			w.arithmetic(elem.Index)
			w.value(elem.Value)
		}
	}
	if a.Append || a.Index != nil || a.Array != nil {
		return word{text: hole}
	}
	return value
}

func (w *walker) declare(c *syntax.DeclClause) {
	exports := c.Variant.Value == "export"
	if !exports && c.Variant.Value != "declare" {
		w.doubt(w.text(c), "declares variables in a way that is not followed")
	}
	for _, a := range c.Args {
		value := w.assigned(a)
		if a.Name == nil {
			w.flag(Opaque, w.text(c), "declares variables in a way that can run commands")
			continue
		}
		if a.Naked {
			value = w.variable(a.Name.Value)
		}
		if exports {
			w.export(a.Name.Value, value)
		} else if !value.known() || strings.HasPrefix(value.text, "(") {
			w.doubt(w.text(c), "may evaluate its value as an array")
		}
		w.assign(a.Name.Value, value)
	}
}

// arithmetic allows numbers only: bash evaluates any other text, and a
// subscript in that text runs commands.
func (w *walker) arithmetic(expr syntax.ArithmExpr) {
	if expr == nil || !w.enter() {
		return
	}
	defer w.leave()
	var target syntax.ArithmExpr
	switch x := expr.(type) {
	case *syntax.ParenArithm:
		w.arithmetic(x.X)
	case *syntax.UnaryArithm:
		if w.arithmetic(x.X); x.Op == syntax.Inc || x.Op == syntax.Dec {
			target = x.X
		}
	case *syntax.BinaryArithm:
		if name, ok := x.X.(*syntax.Word); !ok || x.Op != syntax.Assgn || name.Lit() == "" {
			w.arithmetic(x.X)
		}
		before := w.scope
		w.arithmetic(x.Y)
		w.merge(before)
		if op := x.Op.String(); strings.HasSuffix(op, "=") && !in("== != <= >=", op) {
			target = x.X
		}
	case *syntax.Word:
		value := w.value(x)
		if syntax.ValidName(value.text) {
			value = w.variable(value.text)
		}
		if !value.numeric() {
			w.flag(Opaque, w.text(x), "is evaluated as arithmetic, which can run commands")
		}
	default:
		w.flag(Opaque, w.text(x), "uses syntax that is not understood")
	}
	if name, ok := target.(*syntax.Word); ok {
		w.assign(name.Lit(), word{text: hole, number: true})
	}
}

// condition walks the inside of [[ ]].
func (w *walker) condition(expr syntax.TestExpr) {
	if !w.enter() {
		return
	}
	defer w.leave()
	before := w.scope
	defer w.merge(before)
	switch x := expr.(type) {
	case *syntax.Word:
		w.value(x)
	case *syntax.ParenTest:
		w.condition(x.X)
	case *syntax.UnaryTest:
		if name, ok := x.X.(*syntax.Word); in("-v -R", x.Op.String()) && (!ok || !syntax.ValidName(name.Lit())) {
			w.flag(Opaque, w.text(x), "evaluates a subscript, which can run commands")
		}
		w.condition(x.X)
	case *syntax.BinaryTest:
		for _, side := range []syntax.TestExpr{x.X, x.Y} {
			if operand, ok := side.(*syntax.Word); ok && in("-eq -ne -lt -le -gt -ge", x.Op.String()) {
				w.arithmetic(operand)
			} else {
				w.condition(side)
			}
		}
	}
}
