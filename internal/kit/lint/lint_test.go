package lint

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"otomo/internal/testenv"
)

func TestRealLinters(t *testing.T) {
	const module = "module m\n\ngo 1.22\n"
	cache, err := os.UserCacheDir()
	testenv.Must(t, err)
	for _, tt := range []struct {
		name, programs, file, content string
		others                        map[string]string
		want                          string
	}{
		{"clean Go is silent", "go gofmt", "a.go", "package m\n", map[string]string{"go.mod": module}, ""},
		{"Go that does not parse", "gofmt", "a.go", "package m\nfunc (", nil, "a.go:2:7: expected"},
		{"Go that is not formatted", "gofmt", "a.go", "package  m\n", nil, "a.go: not formatted"},
		{"vet reads the edited file", "go gofmt", "a.go", "package m\n\nfunc F(x int) { x = x }\n", map[string]string{"go.mod": module}, "a.go:3:17: self-assignment"},
		{"vet's old findings in another file are left out", "go gofmt", "a.go", "package m\n",
			map[string]string{"go.mod": module, "data.go": "package m\n\nfunc F(x int) { x = x }\n"}, ""},
		{"an edit that breaks another file", "go gofmt", "a.go", "package m\n", map[string]string{"go.mod": module, "b.go": "package m\n\nvar _ = Gone\n"}, "undefined: Gone"},
		{"a script with an awkward name", "shellcheck", "-a b.sh", "#!/bin/sh\ncd x\n", nil, "-a b.sh:2:1: warning"},
		{"a script with no extension", "shellcheck", "run", "#!/usr/bin/env bash\ncd x\n", nil, "SC2164"},
		{"style is not reported unasked", "shellcheck", "a.sh", "#!/bin/sh\necho $1\n", nil, ""},
		{"a project may ask for style", "shellcheck", "a.sh", "#!/bin/sh\necho $1\n", map[string]string{".shellcheckrc": ""}, "SC2086"},
		{"findings are bounded", "shellcheck", "a.sh", "#!/bin/sh\n" + strings.Repeat("cd x\n", 20), nil, "\nand 5 more findings"},
		{"a missing linter is silent", "", "a.sh", "#!/bin/sh\ncd x\n", nil, ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			bin := testenv.NewBin(t)
			bin.Link(strings.Fields(tt.programs)...)
			bin.Env = append(bin.Env, "GOCACHE="+filepath.Join(cache, "go-build"), "GOFLAGS=-mod=mod")
			bin.Write(".config/go/telemetry/mode", "off")
			for name, content := range tt.others {
				bin.Write("p/"+name, content)
			}
			path := bin.Write("p/"+tt.file, tt.content)
			got := check(t.Context(), bin.Runner(), path)
			if !strings.Contains(got, tt.want) || tt.want == "" && got != "" {
				t.Errorf("got %q, want %q", got, tt.want)
			}
			if after, _ := os.ReadFile(path); string(after) != tt.content {
				t.Errorf("the file became %q", after)
			}
		})
	}
}

func TestRuffRunsOnlyWhereTheProjectUsesIt(t *testing.T) {
	bin := testenv.NewBin(t)
	bin.Script("ruff", `echo "a.py:1:8: F401 [*] unused ($*)"; echo "Found 1 error."; exit 1`)
	bin.Write("ruff.toml", "") // Above the repository, so not the project's.
	bin.Write("p/.git", "")
	path := bin.Write("p/src/a.py", "import os\n")
	bin.Write("p/pyproject.toml", "[project]\n")
	if got := check(t.Context(), bin.Runner(), path); got != "" {
		t.Errorf("got %q", got)
	}
	bin.Write("p/pyproject.toml", "\ufeff[tool.ruff.lint]\r\n")
	if got := check(t.Context(), bin.Runner(), path); !strings.Contains(got, "\na.py:1:8: F401") || !strings.Contains(got, "--no-fix ") || strings.Contains(got, "Found") {
		t.Errorf("got %q", got)
	}
}

func TestAProjectsOwnCopyRunsOnlyInASandbox(t *testing.T) {
	bin := testenv.NewBin(t)
	bin.Write("p/ruff.toml", "")
	path := bin.Write("p/a.py", "import os\n")
	testenv.Must(t, os.Chmod(bin.Write("p/.venv/bin/ruff", "#!/bin/sh\necho x >wrote\necho a.py:1:1: own\n"), 0o755))
	if got := check(t.Context(), bin.Runner(), path); got != "" {
		t.Errorf("without bubblewrap: %q", got)
	}
	bin.Sandbox()
	if got := check(t.Context(), bin.Runner(), path); !strings.HasSuffix(got, "a.py:1:1: own") {
		t.Errorf("with bubblewrap: %q", got)
	}
	if _, err := os.Stat(filepath.Join(bin.Home, "p/wrote")); err == nil {
		t.Error("the linter wrote a file")
	}
}

func TestAStuckLinterIsGivenUp(t *testing.T) {
	bin := testenv.NewBin(t)
	bin.Link("sleep")
	bin.Script("shellcheck", "echo a.sh:1:1: half; exec sleep 1000")
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if got := File(ctx, bin.Runner(), bin.Write("a.sh", "")); got != "" {
		t.Errorf("got %q", got)
	}
}
