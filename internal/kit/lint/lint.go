// Package lint checks one edited file with the linter that its project uses.
// It is best effort: it changes and downloads nothing, and is silent when a
// linter is missing, broken or slow.
package lint

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
)

const (
	patience    = 5 * time.Second
	maxFile     = 1 << 20
	maxFindings = 15
	maxLine     = 300
)

// File returns what the linters find in the file at the absolute path, ready
// for a model to read, or "".
func File(ctx context.Context, runner *proc.Runner, path string) string {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return check(ctx, runner, path)
}

func check(ctx context.Context, runner *proc.Runner, path string) string {
	if info, err := os.Stat(path); err != nil || !filepath.IsAbs(path) || !info.Mode().IsRegular() || info.Size() > maxFile {
		return ""
	}
	f := file{runner: runner, path: filepath.Clean(path)}
	var findings []string
	switch strings.ToLower(filepath.Ext(path)) {
	case ".go":
		findings = f.golang(ctx)
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".json", ".jsonc", ".css":
		findings = f.biome(ctx)
	case ".py", ".pyi":
		findings = f.ruff(ctx)
	case ".sh", ".bash":
		findings = f.shellcheck(ctx)
	case "":
		if f.isScript() {
			findings = f.shellcheck(ctx)
		}
	}
	if len(findings) == 0 {
		return ""
	}
	lines := []string{"Lint of " + text.Line(path, maxLine) + ":"}
	for _, finding := range findings[:min(len(findings), maxFindings)] {
		lines = append(lines, text.Line(finding, maxLine))
	}
	if more := len(findings) - maxFindings; more > 0 {
		lines = append(lines, "and "+text.Count(more, "more finding"))
	}
	return strings.Join(lines, "\n")
}

// A file is what is being checked. Linters run in its folder.
type file struct {
	runner *proc.Runner
	path   string
}

// arg names the file so that no linter takes it for an option.
func (f file) arg() string { return "./" + filepath.Base(f.path) }

func (f file) golang(ctx context.Context) []string {
	said := f.run(ctx, proc.Cmd{Argv: []string{"gofmt", "-l", "-e", f.arg()}})
	if broken := f.about(said); broken != nil {
		return broken
	}
	var findings []string
	if slices.Contains(said, f.arg()) {
		findings = []string{filepath.Base(f.path) + ": not formatted; run gofmt -w on it"}
	}
	if f.above("go.mod") == "" {
		return findings
	}
	// The user's other flags could rewrite go.mod, or run another program.
	flags := slices.DeleteFunc(strings.Fields(f.runner.Getenv("GOFLAGS")), func(flag string) bool { return !strings.HasPrefix(flag, "-tags=") })
	said = f.run(ctx, proc.Cmd{Argv: []string{"go", "vet", "."}, Env: []string{
		"GOFLAGS=-buildvcs=false " + strings.Join(flags, " "), "GOTOOLCHAIN=local", "GOPROXY=off", "GONOPROXY=none", "GOSUMDB=off", "GOVCS=*:off",
	}})
	// A module that is not downloaded yet is no fault of the file's.
	said = slices.DeleteFunc(said, func(line string) bool { return strings.Contains(line, "GOPROXY=off") })
	if vetted := f.about(said); vetted != nil {
		return append(findings, vetted...)
	}
	// The edit may have broken another file of the package.
	return append(findings, slices.DeleteFunc(said, func(line string) bool { return !strings.HasPrefix(line, "vet: ") })...)
}

func (f file) biome(ctx context.Context) []string {
	if f.above("biome.json", "biome.jsonc", ".biome.json", ".biome.jsonc") == "" {
		return nil
	}
	return f.about(f.runOwn(ctx, f.above("node_modules/.bin/biome"), "biome", "lint", "--colors=off", "--reporter=concise", f.arg()))
}

func (f file) ruff(ctx context.Context) []string {
	if f.above("ruff.toml", ".ruff.toml") == "" && !bytes.Contains(head(f.above("pyproject.toml"), maxFile), []byte("[tool.ruff")) {
		return nil
	}
	return f.about(f.runOwn(ctx, f.above(".venv/bin/ruff", "venv/bin/ruff"),
		"ruff", "check", "--no-fix", "--no-fix-only", "--no-cache", "--force-exclude", "--output-format=concise", f.arg()))
}

func (f file) shellcheck(ctx context.Context) []string {
	argv := []string{"shellcheck", "--format=gcc", f.arg()}
	if f.above(".shellcheckrc") == "" {
		argv = append(argv, "--severity=warning") // The project has not asked for matters of style.
	}
	return f.about(f.run(ctx, proc.Cmd{Argv: argv}))
}

func (f file) isScript() bool {
	first, _, _ := strings.Cut(string(head(f.path, 128)), "\n")
	return strings.HasPrefix(first, "#!") && slices.ContainsFunc(strings.Fields(first), func(word string) bool {
		return slices.Contains([]string{"sh", "bash", "dash", "ksh"}, filepath.Base(word))
	})
}

// runOwn runs the project's own copy of a linter, or else the user's. An agent
// that may only edit files could have written that copy, so it runs in a
// read-only sandbox or not at all.
func (f file) runOwn(ctx context.Context, own string, argv ...string) []string {
	if _, err := f.runner.Find("bwrap"); own != "" && err == nil {
		path := "PATH=" + strings.Join(f.runner.Path(), ":") + ":" + filepath.Dir(own)
		confined := file{proc.NewRunner(func() []string { return []string{path, "HOME=" + f.runner.Getenv("HOME")} }), f.path}
		said := confined.run(ctx, proc.Cmd{Argv: append([]string{own}, argv[1:]...), Sandbox: &proc.Sandbox{ReadOnly: true}})
		if len(said) == 0 || !strings.HasPrefix(said[0], "bwrap: ") {
			return said
		}
	}
	return f.run(ctx, proc.Cmd{Argv: argv})
}

// run returns the lines that a linter printed, or none if it did not finish.
func (f file) run(ctx context.Context, c proc.Cmd) []string {
	c.Dir, c.Env = filepath.Dir(f.path), append(c.Env, "NO_COLOR=1")
	res, err := f.runner.Run(ctx, c)
	if err != nil {
		return nil
	}
	return strings.FieldsFunc(string(res.Stdout)+"\n"+string(res.Stderr), func(r rune) bool { return r == '\n' })
}

// about returns the lines that point at a place in the file.
func (f file) about(lines []string) (findings []string) {
	name := filepath.Base(f.path) + ":"
	for _, line := range lines {
		before, after, _ := strings.Cut(line, name)
		if strings.IndexAny(after, "0123456789") == 0 && (before == "" || strings.ContainsAny(before[len(before)-1:], "/ ")) {
			findings = append(findings, name+after)
		}
	}
	return findings
}

// above returns the nearest of the named files in the file's folder or one
// above it, going no higher than the repository, or "".
func (f file) above(names ...string) string {
	for dir := filepath.Dir(f.path); ; dir = filepath.Dir(dir) {
		for _, name := range names {
			if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.Mode().IsRegular() {
				return filepath.Join(dir, name)
			}
		}
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || dir == "/" {
			return ""
		}
	}
}

// head returns up to n bytes of a file, and none if it cannot be read.
func head(path string, n int64) []byte {
	r, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer r.Close()
	data, _ := io.ReadAll(io.LimitReader(r, n))
	return data
}
