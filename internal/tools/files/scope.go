package files

import (
	"path/filepath"
	"slices"
	"strings"

	"otomo/internal/gate"
	"otomo/internal/gate/paths"
)

// scope is what a grant for a write would cover: its one folder. There is none
// for a file through which a write could come to run code.
func (f family) scope(t target, ch change) *gate.Scope {
	dir := filepath.Dir(t.path)
	onPath := slices.ContainsFunc(f.Runner.Path(), func(bin string) bool { return paths.Follow(bin) == dir })
	isScript := ch.before.Mode&0o111 != 0 || strings.HasPrefix(ch.from, "#!") || strings.HasPrefix(ch.to, "#!")
	if onPath || isScript || getsRun(t.path) || getsRun(filepath.Clean(t.spelled)) {
		return nil
	}
	return &gate.Scope{Key: "write:" + dir, Words: "write files directly in " + f.Guard.Short(dir) + ", except dotfiles and anything that gets run"}
}

// getsRun reports whether a path is a dotfile, or a file that a shell, the
// desktop, a build tool or a coding agent acts on.
func getsRun(path string) bool {
	dir, name := filepath.Split(strings.ToLower(path))
	if strings.Contains(path, "/.") || strings.Contains(dir, ".git/") {
		return true
	}
	for folder := range strings.SplitSeq(dir, "/") {
		switch folder {
		case "dotfiles", "bin", "sbin", "hooks", "autostart", "node_modules", "site-packages":
			return true
		}
	}
	ext := filepath.Ext(name)
	switch ext {
	case ".sh", ".bash", ".zsh", ".fish", ".ksh", ".nu", ".ps1", ".bat", ".cmd", ".awk", ".tcl",
		".py", ".pth", ".ipynb", ".rb", ".rake", ".gemspec", ".pl", ".php", ".lua", ".vim", ".el", ".exs", ".r", ".jl",
		".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".qml",
		".desktop", ".service", ".timer", ".socket", ".path", ".mount", ".rules", ".hook", ".install", ".conf", ".cron",
		".mk", ".make", ".just", ".cmake", ".ninja", ".gradle", ".kts", ".sbt", ".bzl", ".bazel", ".nix", ".tf", ".csproj", ".mdc":
		return true
	case "":
		// By custom: Makefile, Dockerfile, Justfile, Gemfile, profile; bashrc, vimrc.
		if strings.HasSuffix(name, "file") || strings.HasSuffix(name, "rc") {
			return true
		}
	}
	switch name {
	case "package.json", "package-lock.json", "deno.json", "bunfig.toml", "composer.json", "pyproject.toml", "setup.cfg", "tox.ini",
		"cargo.toml", "build.rs", "build.zig", "go.mod", "go.work", "pom.xml", "build.xml", "cmakelists.txt", "meson.build",
		"pkgbuild", "crontab", "tasks.json", "mcp.json", "opencode.json", "opencode.jsonc":
		return true
	}
	switch first, _, _ := strings.Cut(name, "."); first {
	case "makefile", "dockerfile", "containerfile", "docker-compose", "compose", "taskfile", "mise", "lefthook", "configure":
		return true
	case "agents", "agent", "claude", "gemini", "skill", "copilot-instructions":
		return ext == ".md"
	}
	return strings.HasPrefix(name, "requirements") && ext == ".txt"
}
