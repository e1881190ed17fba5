package shell

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"otomo/internal/testenv"
)

type example struct {
	Command string
	Expect  Effect
}

// examples returns the model-labelled lines of both files in testdata.
func examples(t testing.TB) (all []example) {
	t.Helper()
	data, err := os.ReadFile("testdata/shell-commands.jsonl")
	testenv.Must(t, err)
	for line := range strings.Lines(string(data)) {
		var e example
		testenv.Must(t, json.Unmarshal([]byte(line), &e))
		all = append(all, e)
	}
	data, err = os.ReadFile("testdata/cases.txt")
	testenv.Must(t, err)
	var effect Effect
	for line := range strings.SplitSeq(string(data), "\n") {
		if name := Effect(strings.Trim(line, "[]")); rank(name) >= 0 {
			effect = name
		} else if line != "" && line[0] != '#' {
			all = append(all, example{strings.ReplaceAll(line, "⏎", "\n"), effect})
		}
	}
	return all
}

// newPlace returns a project and a home, with the given files in the project.
func newPlace(t testing.TB, files ...string) Place {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	testenv.Must(t, err)
	at := Place{Dir: root + "/project", Home: root + "/home"}
	testenv.Must(t, os.Mkdir(at.Dir, 0o700))
	testenv.Must(t, os.Mkdir(at.Home, 0o700))
	for _, name := range files {
		path := filepath.Join(at.Dir, name)
		testenv.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		testenv.Must(t, os.WriteFile(path, []byte("b/c\na\n"), 0o600))
	}
	return at
}

func newProject(t testing.TB) Place {
	return newPlace(t, "names.txt", "README.md", "go.mod", "package.json", "src/main.go", "docs/a.md", "internal/a.go", "web/a.js")
}

func expect(t *testing.T, line string, at Place, want Effect) {
	t.Helper()
	if v := Analyse(line, at); v.Effect != want || v.Reason == "" {
		t.Errorf("%.200q is %s, want %s: %s", line, v.Effect, want, v.Reason)
	}
}

func TestExamplesGetTheirEffectInAnyFolder(t *testing.T) {
	for name, at := range map[string]Place{"empty": newPlace(t), "project": newProject(t)} {
		t.Run(name, func(t *testing.T) {
			for _, e := range examples(t) {
				expect(t, e.Command, at, e.Expect)
			}
		})
	}
}

func TestExistingFilesDecide(t *testing.T) {
	at := newPlace(t, "a.txt", "b.txt", "run.log", "dir/a.txt", "old/dir/a.txt", "notes", "odd/-o", "odd/z", ".git/refs/heads/docs.v2")
	for line, want := range map[string]Effect{
		"echo x > a.txt": Destroy, "echo >| a.txt": Destroy, "ls &> a.txt": Destroy, "ls | tee a.txt": Destroy,
		"cp b.txt a.txt": Destroy, "mv a.txt dir": Destroy, "mv -t dir a.txt": Destroy, "ln -sf x a.txt": Destroy,
		"cp -r dir old": Destroy, "sort -o a.txt b.txt": Destroy, "uniq ?.txt": Destroy, "git checkout notes": Destroy,
		"cd dir; echo x > a.txt": Destroy, "cd missing; echo x > a.txt": Destroy, "cd missing && echo x > a.txt": Change,
		"mv b.txt dir": Change, "echo x > run.log": Change, "git checkout docs.v2": Change,
		"cd odd && sort *": Opaque, "cd odd && sort ./*": Read, "cd odd && ls *": Read,
	} {
		expect(t, line, at, want)
	}
}

func TestLineEndsHideNothing(t *testing.T) {
	at := newPlace(t)
	for line, want := range map[string]Effect{
		"git status\r\nls -l\r\n":               Read,
		"git fetch\r\ngit reset --hard\r\n":     Destroy,
		"git reset \\\r\n--hard\r\n":            Destroy,
		"echo \\\r\ngit reset --hard\n":         Destroy,
		"echo a\r#; git reset --hard":           Destroy,
		"cat <<E\r\nE\r\ngit stash clear\r\n":   Destroy,
		"uniq a \r\n":                           Change,
		"\ufeffgit reset --hard":                Destroy,
		"git reset --ha\x00rd":                  Destroy,
		"bash -c $'echo a\\r#; git stash drop'": Opaque,
	} {
		expect(t, line, at, want)
	}
}

func TestFilesThatALineReaches(t *testing.T) {
	at := newPlace(t, "a.txt", "b.txt", "src/main.go", ".env", "../home/.ssh/id")
	testenv.Must(t, os.Symlink(at.Home+"/.ssh", at.Dir+"/link"))
	short := func(paths []string) string {
		return strings.NewReplacer(at.Dir+"/", "", at.Dir, ".", at.Home, "~").Replace(strings.Join(paths, " "))
	}
	for _, c := range []struct {
		line, reads, searches string
		blind                 bool
	}{
		{line: "ls -l ~/.ssh; stat .env; du src"},
		{line: "cat ~/.ssh/* $HOME/x", reads: "~/.ssh/id ~/x"},
		{line: "head -n 3 {a,b}.txt .e*", reads: "a.txt b.txt .env"},
		{line: "cat {~,src}/x", reads: "~/x src/x"},
		{line: "cd src && f=main.go && wc -l < $f", reads: "src/main.go"},
		{line: "cd missing; cat x", reads: "x missing/x"},
		{line: "cat link/../.ssh/id", reads: "~/.ssh/id"},
		{line: "for f in *.txt; do cat $f; done", reads: "a.txt b.txt"},
		{line: "grep -f .env a.txt", reads: ".env a.txt"},
		{line: "grep .env a.txt", reads: "a.txt"},
		{line: "sed 'r .env' a.txt", reads: "a.txt .env"},
		{line: "jq --rawfile k .env . a.txt", reads: ".env a.txt"},
		{line: "env -C src cat main.go", reads: "src/main.go"},
		{line: "git -C src show HEAD:./.env", reads: "src/.env"},
		{line: "grep -r key", searches: "."},
		{line: "rg key src a.txt", reads: "a.txt", searches: "src"},
		{line: "ls | rg key"},
		{line: "find src -exec cat {} +", searches: "src"},
		{line: "git log -p", searches: "."},
		{line: "git diff", searches: "."},
		{line: "git log --oneline; git diff --stat"},
		{line: "grep -R key src", searches: "src", blind: true},
		{line: "cat $f", blind: true},
		{line: "cd $d && cat x", blind: true},
		{line: "ls | xargs cat", blind: true},
		{line: "wc --files0-from=a.txt", reads: "a.txt", blind: true},
		{line: "sha256sum -c a.txt", reads: "a.txt", blind: true},
	} {
		v := Analyse(c.line, at)
		if short(v.Reads) != c.reads || short(v.Searches) != c.searches || v.BlindReads != c.blind {
			t.Errorf("%q reads %q, searches %q, blind %v; want %+v", c.line, short(v.Reads), short(v.Searches), v.BlindReads, c)
		}
	}
	for _, line := range []string{"ls ~/.ssh", "tool --key=$HOME/.ssh", "tool --key=~/.ssh", "tool -i$HOME/.ssh", "cd; rm -r .ssh", "echo x > ~/.ssh", "cat ~/.ssh/$x", "K=~/.ssh tool"} {
		if v := Analyse(line, at); !slices.Contains(v.Paths, at.Home+"/.ssh") {
			t.Errorf("%q names %q, want ~/.ssh among them", line, v.Paths)
		}
	}
}

func TestCommandsListWrappersAndWhatTheyRun(t *testing.T) {
	at := newPlace(t, "src/a")
	got, _ := json.Marshal(Analyse(`cd src && sudo bash -c 'cat "$X"'`, at).Commands)
	want, _ := json.Marshal([]Command{
		{Argv: []string{"cd", "src"}, Dir: at.Dir},
		{Argv: []string{"sudo", "bash", "-c", `cat "$X"`}, Dir: at.Dir + "/src"},
		{Argv: []string{"bash", "-c", `cat "$X"`}, Dir: at.Dir + "/src"},
		{Argv: []string{"cat", `"$X"`}, Dir: at.Dir + "/src", Dynamic: true},
	})
	if string(got) != string(want) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestSessionAndRoot(t *testing.T) {
	for line, want := range map[string][2]bool{
		"ps aux": {}, "pacman -Q": {}, "pacman -Ss x": {}, "echo sudo": {},
		"nmcli": {true}, "systemctl status x": {true}, "ping -c1 host": {true}, "git ls-remote": {true},
		"pacman -S x": {1: true}, "yay": {1: true}, "ls | doas tee x": {1: true}, "bash -c 'run0 ls'": {1: true},
	} {
		if v := Analyse(line, newPlace(t)); [2]bool{v.NeedsSession, v.Root} != want {
			t.Errorf("%q: session %v, root %v; want %v", line, v.NeedsSession, v.Root, want)
		}
	}
}

func TestReasonNamesTheWorstCommand(t *testing.T) {
	const want = "`git reset --hard a\\nb` discards uncommitted edits."
	if got := Analyse("make; git reset --hard 'a\nb'; ls", newPlace(t)).Reason; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLimits(t *testing.T) {
	at := newPlace(t)
	for _, line := range []string{
		"echo " + strings.Repeat("a", MaxLength),
		strings.Repeat("echo $(", 500) + "ls" + strings.Repeat(")", 500),
		strings.Repeat("( ", 400_000),
		strings.Repeat("env ", 200_000) + "ls",
		strings.Repeat("eval ", 200_000) + "ls",
		"echo " + strings.Repeat("{a,b}", 60),
		"a=aa; " + strings.Repeat("a=$a$a; ", 60),
		strings.Repeat("for a in 1 2 3 4; do ", 30) + "ls" + strings.Repeat("; done", 30),
	} {
		expect(t, line, at, Opaque)
	}
	expect(t, strings.Repeat("ls && ", 5_000)+"git reset --hard", at, Destroy)
	expect(t, "cat <<'E'\n"+strings.Repeat("some text\n", 100_000)+"E", at, Read)
}

func BenchmarkAnalyse(b *testing.B) {
	at, all := newProject(b), examples(b)[:123]
	for i := 0; b.Loop(); i++ {
		Analyse(all[i%len(all)].Command, at)
	}
}
