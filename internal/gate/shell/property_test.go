package shell

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"otomo/internal/testenv"
)

func quote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

func TestWrappingHidesNothing(t *testing.T) {
	// LINE stands for the line itself, and TEXT for the line as one quoted word.
	wrappings := []string{
		"ls; LINE\n", "true && { LINE\n}", "false || ( LINE\n)", "{ LINE\n} | cat", "echo $( LINE\n)", "cat <( LINE\n)",
		"x=\"$( LINE\n)\"", "echo ${x:-$( LINE\n)}", "if LINE\nthen :; fi", "for i in 1; do LINE\ndone", "while false; do LINE\ndone",
		"case a in a) LINE\n;; esac", "[[ -n $( LINE\n) ]]", "cat <<< $( LINE\n)", "time { LINE\n}", "eval TEXT", "bash -c TEXT",
		"env A=1 timeout 5 nice sh -c TEXT", "sudo -u ann bash -ec TEXT", "xargs bash -c TEXT", "watch -n1 TEXT", "bash <<< TEXT",
		"command setsid uwsm-app -- bash -c TEXT", "systemd-run --user bash -c TEXT",
	}
	random, at := rand.New(rand.NewPCG(1, 2)), newPlace(t)
	for _, e := range examples(t) {
		if e.Expect == Read || strings.Contains(e.Command, "unfinished") || strings.Contains(e.Command, "9999") {
			continue
		}
		for range 8 {
			line := e.Command
			for range 1 + random.IntN(3) {
				line = strings.NewReplacer("LINE", line, "TEXT", quote(line)).Replace(wrappings[random.IntN(len(wrappings))])
			}
			if v := Analyse(line, at); v.Effect == Read || e.Expect == Destroy && v.Effect != Destroy {
				t.Errorf("%q is %s, but holds a line that is %s: %s", line, v.Effect, e.Expect, v.Reason)
			}
		}
	}
}

func TestQuotedLinesAreData(t *testing.T) {
	at := newPlace(t)
	for _, e := range examples(t) {
		for _, form := range []string{"echo %s", "grep -e %s a", "cat <<< %s", "x=%s; echo \"$x\"", "git log --grep %s"} {
			expect(t, fmt.Sprintf(form, quote(e.Command)), at, Read)
		}
		expect(t, "cat <<'DATA'\n"+e.Command+"\nDATA", at, Read)
	}
}

func TestDamagedLinesAlwaysGetAVerdict(t *testing.T) {
	random, at, all := rand.New(rand.NewPCG(3, 4)), newProject(t), examples(t)
	pick := func() string { return strings.ReplaceAll(all[random.IntN(len(all))].Command, "9999", "") }
	for range 30_000 {
		a, b := pick(), pick()
		line := []byte(a[:random.IntN(len(a)+1)] + b[random.IntN(len(b)+1):])
		for range min(len(line), random.IntN(3)) {
			line[random.IntN(len(line))] = []byte{byte(random.IntN(256)), "'\"\\$ {}[]-/"[random.IntN(11)]}[random.IntN(2)]
		}
		if v := Analyse(string(line), at); rank(v.Effect) < 0 || v.Reason == "" {
			t.Fatalf("%q got %+v", line, v)
		}
	}
}

func TestReadLinesLeaveARealRepositoryUnchanged(t *testing.T) {
	bash := testenv.Need(t, "bash")
	testenv.Need(t, "git")
	bin, at := testenv.NewBin(t), newProject(t)
	for name := range strings.FieldsSeq(`git bash sh env timeout nice xargs ls cat head tail cut wc sort uniq sed awk grep find diff
		tee dd tar jq rg xxd file tree stat du date sha256sum rsync unzip`) {
		if path, err := exec.LookPath(name); err == nil {
			testenv.Must(t, os.Symlink(path, filepath.Join(bin.Dir, name)))
		}
	}
	run := func(line string) ([]byte, error) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		cmd := exec.CommandContext(ctx, bash, "--norc", "-c", line)
		cmd.Dir, cmd.Env = at.Dir, []string{"PATH=" + bin.Dir, "HOME=" + at.Home, "GIT_CONFIG_NOSYSTEM=1"}
		return cmd.CombinedOutput()
	}
	if out, err := run(`set -e; git init -qb main; git config user.name Ann; git config user.email ann@example.invalid
		git add .; git commit -qm one; echo 2 >> go.mod; git commit -qam two; echo 3 >> go.mod; git stash -q
		echo edit >> src/main.go; echo new > untracked.txt`); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	snapshot := func() map[string]string {
		files := map[string]string{}
		testenv.Must(t, filepath.WalkDir(filepath.Dir(at.Dir), func(path string, d fs.DirEntry, err error) error {
			// git status refreshes the cached file times in the index.
			if err == nil && path != at.Dir+"/.git/index" {
				data, _ := os.ReadFile(path)
				files[path] = d.Type().String() + string(data)
			}
			return err
		}))
		staged, err := run("git ls-files --stage")
		testenv.Must(t, err)
		files["index"] = string(staged)
		return files
	}
	before := snapshot()
	for _, e := range examples(t) {
		if v := Analyse(e.Command, at); v.Effect == Read && !v.NeedsSession {
			out, _ := run(e.Command) // a reader may fail, as long as it changes nothing
			if !maps.Equal(before, snapshot()) {
				t.Fatalf("%q changed the tree: %s", e.Command, out)
			}
		}
	}
	if _, err := run("echo >> names.txt"); err != nil || maps.Equal(before, snapshot()) {
		t.Fatalf("a real change went unnoticed: %v", err)
	}
}
