package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"otomo/internal/sys/fspath"
)

// regenerable reports whether a build, an install or a run would make file again.
func (c *call) regenerable(file word) bool {
	if file.found != nil {
		return file.found.regenerable
	}
	if !file.known() {
		return false
	}
	path := c.path(file)
	if path == "" {
		return generated(filepath.Clean(file.text), false)
	}
	if fspath.Within(path, c.at.Dir) || fspath.Within(path, c.at.Home) {
		return false
	}
	if fspath.Within(c.at.Dir, path) {
		return generated(strings.TrimPrefix(path, c.at.Dir), c.at.Dir != c.at.Home && c.at.Dir != "/")
	}
	named := isTemporary(file.text) || slices.ContainsFunc(c.scratch, func(dir string) bool { return fspath.Within(dir, c.dir) })
	if named && isTemporary(path) && !fspath.Within(c.at.Home, path) {
		return WorkTree(path) == ""
	}
	rel, err := filepath.Rel(c.at.Dir, path)
	return err == nil && generated(rel, false)
}

func isTemporary(path string) bool { return hasPrefix(path, "/tmp/ /var/tmp/") }

// Disposable reports whether a relative path can only be a program's, such as
// node_modules or x.pyc. A folder named build or vendor may be a person's.
func Disposable(path string) bool { return generated(path, false) }

// generated judges a relative path by its names. Everyday words such as "build"
// count only in a project, and only at either end of the path.
func generated(path string, project bool) bool {
	names := strings.Split(strings.Trim(path, "/"), "/")
	last := names[len(names)-1]
	for i, name := range names {
		switch {
		case name == ".git":
			return strings.HasSuffix(last, ".lock")
		case in(`node_modules bower_components __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .venv .cache .next .nuxt
			.turbo .parcel-cache .svelte-kit .angular .vite .gradle .nyc_output .zig-cache zig-out .dart_tool htmlcov`, name),
			strings.HasSuffix(name, ".egg-info"),
			project && in("dist venv _build _site", name),
			project && (i == 0 || i == len(names)-1 || i == len(names)-2 && last == "*") &&
				in("build target out obj coverage vendor tmp", name):
			return true
		}
	}
	return hasSuffix(last, ".pyc .pyo .o .class .log .tmp .test .prof .pprof .tsbuildinfo .gcda .gcno .coverprofile .pid") ||
		in(".DS_Store Thumbs.db .coverage .eslintcache a.out nohup.out cover.out coverage.out c.out cpu.out mem.out coverage.xml coverage.html coverage.txt lcov.info", last)
}
