package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// A wrapper is a program that runs the rest of its arguments.
type wrapper struct {
	options spec
	skip    int    // operands before the command
	chdir   string // options that name the folder to run in
	script  string // options whose value is a script
	joins   bool   // the operands are joined into a script
	assigns bool   // NAME=VALUE may come before the command
	root    bool
	effect  Effect // the wrapper's own effect, if it has one
	does    string
}

const detaches = "starts a process that outlives the line"

func wrapperNamed(name string) (wr wrapper, ok bool) {
	switch name {
	case "env":
		wr = wrapper{options: "+ -i0vu:C:S: --ignore-environment --null --unset: --chdir: --split-string:", chdir: "-C --chdir", script: "-S --split-string", assigns: true}
	case "timeout":
		wr = wrapper{options: "+ -fpvk:s: --kill-after: --signal: --foreground --preserve-status --verbose", skip: 1}
	case "nice":
		wr.options = "+ # -n: --adjustment:"
	case "ionice":
		wr.options = "+ -tc:n: --class: --classdata:"
	case "stdbuf":
		wr.options = "+ -i:o:e: --input: --output: --error:"
	case "time":
		wr.options = "+ -pvqaf:o> --format: --output> --verbose --portability"
	case "taskset", "chrt":
		wr = wrapper{options: "+ -c", skip: 1}
	case "watch":
		wr = wrapper{options: "+ -bcegtwxd?n: --interval: --differences --color --no-title --exec", joins: true}
	case "rtk", "busybox":
		wr.options = "+ -vu"
	case "uv run", "poetry run", "pipenv run", "bundle exec":
		wr = wrapper{effect: Change, does: "may install the project's packages", chdir: "--directory", options: `+ -qp: --with: --python:
			--project: --directory: --group: --extra: --package: --frozen --locked --offline --no-sync --no-project --no-dev --all-extras --quiet`}
	case "nohup", "setsid":
		wr = wrapper{options: "+ -cfw --fork --wait", effect: Change, does: detaches}
	case "uwsm-app", "uwsm":
		wr = wrapper{options: "+ -Ts:t:a:u:d:p:S:", effect: Change, does: detaches}
	case "systemd-run", "systemd-inhibit", "systemd-cat":
		wr = wrapper{effect: Change, does: detaches, chdir: "--working-directory", options: `+ -dGPqrtu:p:E:M:H: --user --scope --wait
			--pipe --pty --collect --quiet --same-dir --no-block --unit: --property: --setenv: --description: --slice: --on-active:
			--on-calendar: --timer-property: --working-directory: --uid: --gid: --nice: --what: --who: --why: --mode:`}
	case "flock":
		wr = wrapper{options: "+ -nsxuow:E:c: --nonblock --timeout: --command:", skip: 1, script: "-c --command", effect: Change, does: "takes a lock"}
	case "strace", "ltrace", "valgrind", "unshare", "npx", "bunx", "chronic", "unbuffer", "parallel":
		wr = wrapper{options: "+ -e:j:o:p:s:", effect: Opaque, does: "runs another program in a way that is not followed"}
	case "sudo", "doas", "pkexec", "run0", "sudoedit":
		wr = wrapper{root: true, assigns: true, chdir: "-D --chdir", options: `+ -AbEHiknPSsu:g:p:C:D:R:T:U:r:t: --user: --group:
			--prompt: --chdir: --login --shell --preserve-env --non-interactive --set-home --stdin`}
	case "su", "runuser":
		wr = wrapper{root: true, options: "-lmpc:s:u:g: --login --command: --shell: --user:", script: "-c --command", effect: Opaque, does: "runs a shell as another user"}
	default:
		return wr, false
	}
	return wr, true
}

// wrapper judges a call whose arguments, after the wrapper's name, are args.
func (c *call) wrapper(wr wrapper, args []word) {
	defer func(outer scope) { c.scope = outer }(c.scope)
	if len(args) > 0 && in("uwsm:app rtk:proxy env:-", c.name+":"+args[0].text) {
		args = args[1:]
		c.set("HOME", word{text: hole})
	} else if c.name == "uwsm" {
		c.is(Opaque, "manages the desktop session")
	}
	p := c.options(args, wr.options)
	if c.certain(p); p.unlisted {
		c.is(Opaque, "has an option that is not understood")
	}
	if wr.effect != "" {
		c.is(wr.effect, wr.does)
		c.verdict.Lingers = c.verdict.Lingers || wr.does == detaches
	}
	if wr.root {
		c.verdict.Root = true
		c.doubt("runs as root")
	}
	if c.name == "env" && p.has("-i -u --ignore-environment --unset") {
		c.set("HOME", word{text: hole})
	}
	for _, dir := range p.values(wr.chdir) {
		c.dirs = []string{c.path(dir)}
	}
	skip := min(wr.skip, len(p.operands))
	if slices.ContainsFunc(p.operands[:skip], func(a word) bool { return a.splits }) {
		c.is(Opaque, "runs a program that is known only when the line runs")
	}
	rest := p.operands[skip:]
	for wr.assigns && len(rest) > 0 && strings.Contains(rest[0].prefix(), "=") && !rest[0].splits {
		name, _, _ := strings.Cut(rest[0].text, "=")
		c.export(name, rest[0].from(len(name)+1))
		rest = rest[1:]
	}
	if c.name == "busybox" || c.name == "rtk" && p.operand(0) != "git" {
		c.doubt("runs its own version of a program")
	}
	switch scripts := p.values(wr.script); {
	case len(scripts) > 0:
		c.doubt("splits its command by rules of its own")
		if c.name == "env" {
			scripts = append(scripts, rest...)
		}
		c.child(joinWords(scripts), nil)
	case len(rest) > 1 && in(wr.script, rest[0].text):
		c.child(rest[1], nil)
	case wr.joins && !p.has("-x --exec"):
		c.portable(joinWords(rest))
		c.child(joinWords(rest), nil)
	default:
		c.run(rest, c.dirs[0])
	}
}

// child walks a script in a new shell, with params as $0, $1 and so on.
func (c *call) child(script word, params []word) {
	outer, home := c.scope, c.variable("HOME")
	c.vars = map[string]word{"HOME": home}
	for i, param := range params[:min(len(params), 10)] {
		if param.splits || param.globbed {
			break
		}
		c.set(strconv.Itoa(i), param)
	}
	c.code(script)
	c.scope = outer
}

// portable doubts a script for sh that dash would read differently from bash.
func (c *call) portable(script word) {
	if containsAny(strings.ReplaceAll(script.text, "$((", ""), `$' $" &> [[ (( $[`) {
		c.doubt("uses bash syntax in a shell that may not be bash")
	}
}

func (c *call) shell() {
	p := c.strict(c.args[1:], "+ -celsuvxo: --login --norc --noprofile")
	for _, o := range p.values("-o") {
		if !in(shellOptions, o.text) {
			c.is(Opaque, "changes how the shell reads its script")
		}
	}
	if !in("bash sh dash", c.name) {
		c.doubt("runs a shell whose rules differ from bash's")
	}
	var script word
	var params []word
	switch stdin := c.input; {
	case p.has("-c") && len(p.operands) > 0:
		script, params = p.operands[0], p.operands[1:]
	case stdin.text != nil && (len(p.operands) == 0 || p.has("-s") || p.operand(0) == "-"):
		if stdin.piped {
			c.is(Opaque, "runs a script from a pipe")
		}
		script, c.input = *stdin.text, input{isScript: true}
		defer func() { c.input = stdin }()
	default:
		c.is(Opaque, "runs a script that is not in the line")
		c.read(p.operands[:min(1, len(p.operands))]...)
		return
	}
	if c.name != "bash" {
		c.portable(script)
	}
	c.child(script, params)
}

func (c *call) xargs() {
	p := c.strict(c.args[1:], `+ -0rtxa<d:E:I:i?L:l?n:P:s: --null --no-run-if-empty --verbose --arg-file< --delimiter:
		--replace --max-args: --max-lines --max-procs: --max-chars:`)
	args := slices.Clone(p.operands)
	if len(args) == 0 {
		return
	}
	item := word{text: hole}
	if !p.has("-a --arg-file") {
		item.listed = c.input.listed
	}
	placeholders := p.values("-I -i --replace")
	if !allKnown(placeholders) {
		c.is(Opaque, "has a placeholder that is known only when the line runs")
	}
	if n := len(placeholders); n > 0 {
		args = substitute(args, cmp.Or(placeholders[n-1].text, "{}"), item)
	}
	if len(placeholders) == 0 || p.has("-L -l -n --max-args --max-lines") {
		item.source, item.splits = "…", true
		args = append(args, item)
	}
	c.spawn(args, c.dir)
}

// substitute puts value wherever placeholder stands in args.
func substitute(args []word, placeholder string, value word) []word {
	args = slices.Clone(args)
	for i, arg := range args {
		if arg.text == placeholder {
			args[i] = value
			args[i].source = placeholder
		} else if strings.Contains(arg.text, placeholder) {
			args[i] = word{text: strings.ReplaceAll(arg.text, placeholder, value.text), source: arg.String(), splits: arg.splits}
		}
	}
	return args
}

// spawn judges a program that this one starts.
func (c *call) spawn(args []word, dir string) {
	outer, stdin := c.scope, c.input
	c.dirs, c.input = []string{dir}, input{}
	c.run(args, dir)
	c.scope, c.input = outer, stdin
}
