package snapshot

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"otomo/internal/gate/shell"
	"otomo/internal/gate/undo"
	"otomo/internal/sys/proc"
	"otomo/internal/testenv"
)

// history makes a repository with every kind of work that can be lost.
const history = `git init -q -b main; mkdir src; echo one >src/a; echo b >src/b; echo c >c; echo d >d; echo '*.env' >.gitignore
git add .; git commit -qm first
git checkout -qb topic; echo topic >src/a; echo theirs >new.txt; echo theirs >x.env; git add -f .; git commit -qm topic; git tag v1
git checkout -qb spare; git commit -q --allow-empty -m spare
git checkout -q main; echo two >src/a; echo later >later; git add .; git commit -qm second
echo s1 >c; git stash -q; echo s2 >c; git stash -q
echo staged >src/a; echo added >added; git add .; echo edited >src/a; echo edited >c; chmod +x c; rm d
echo mine >new.txt; echo secret >x.env; mkdir -p notes/empty; echo n >notes/$'odd \n\xff*'; ln -s ../c notes/link`

type place struct {
	t     *testing.T
	bin   *testenv.Bin
	dir   string
	store Store
}

func newPlace(t *testing.T, setUp string) *place {
	t.Parallel()
	bin := testenv.NewBin(t)
	bin.Link("git", "bash", "sh", "rm", "mkdir", "chmod", "ln", "cp", "mv", "find", "xargs", "grep", "sed", "sort", "truncate",
		"basename", "dirname", "uname", "wc")
	bin.Write(".gitconfig", "[user]\nname = A\nemail = a@example.org\n[protocol.file]\nallow = always\n")
	p := &place{t, bin, filepath.Dir(bin.Write("project/.keep", "")), Store{bin.Home + "/snapshots", bin.Runner(), 1 << 20}}
	p.run("set -e; " + setUp)
	return p
}

func (p *place) run(script string) string {
	p.t.Helper()
	out, err := p.bin.Runner().Output(p.t.Context(), proc.Cmd{Argv: []string{"bash", "-c", script}, Dir: p.dir})
	testenv.Must(p.t, err)
	return string(out)
}

func (p *place) take(line string) ([]*Snapshot, []Gap) {
	p.t.Helper()
	v := shell.Analyse(line, shell.Place{Dir: p.dir, Home: p.bin.Home})
	losses := slices.Concat(v.Losses, v.Risks)
	if len(losses) == 0 {
		p.t.Fatalf("%q is not destructive", line)
	}
	return p.store.Take(p.t.Context(), losses)
}

// files describes every file under the project, and with all git's own too.
func (p *place) files(all bool) string {
	var b strings.Builder
	testenv.Must(p.t, filepath.WalkDir(p.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !all && strings.Contains(path, "/.git/") {
			return err
		}
		info, err := entry.Info()
		content, _ := os.ReadFile(path)
		if link, _ := os.Readlink(path); link != "" {
			content = []byte(link)
		}
		fmt.Fprintf(&b, "%q %s %q\n", path[len(p.dir):], info.Mode(), content)
		return err
	}))
	return b.String()
}

func (p *place) state() string {
	const describe = `git ls-files -s; git for-each-ref refs/heads refs/tags; git rev-parse HEAD; git symbolic-ref -q HEAD
		git stash list --format='%H %gs' | sort; git rev-parse -q --verify MERGE_HEAD; git fsck --no-dangling --no-progress 2>&1`
	return p.files(false) + p.run(describe+"; if [ -e sub/.git ]; then cd sub; "+describe+"; fi; true")
}

// restore brings snapshots back as undo does, and returns the way forward again.
func (p *place) restore(taken []*Snapshot) (replaced []*Snapshot) {
	p.t.Helper()
	for _, s := range slices.Backward(taken) {
		s, err := p.store.Open(s.ID)
		testenv.Must(p.t, err)
		testenv.Must(p.t, s.Restore(p.t.Context(), func(s *Snapshot) error { replaced = append(replaced, s); return nil }))
	}
	return replaced
}

func (p *place) narrow(taken []*Snapshot) {
	for _, s := range taken {
		changed, err := s.Changed(p.t.Context())
		testenv.Must(p.t, err)
		testenv.Must(p.t, changed.Save())
	}
}

func TestWhatACommandDestroysComesBackExactly(t *testing.T) {
	const submodule = `git init -q -b main ../lib; (cd ../lib; echo l >l; git add .; git commit -qm l); git submodule -q add ../lib sub
		git commit -qm sub sub .gitmodules; echo edited >sub/l; echo new >sub/new`
	const built = `mkdir build vendor; echo t >build/t.sh; echo t >vendor/t; echo t >kept.log; git add build vendor kept.log; git commit -qm built build vendor kept.log
		echo edited >build/t.sh; echo edited >kept.log; echo new >build/new.md`
	for i, c := range []struct{ setUp, line string }{
		{"", "git reset --hard"},
		{"", "git reset --hard HEAD~1"},
		{"", "git reset --hard topic"},
		{"git remote add origin .", "git fetch -q && git reset --hard origin/topic"},
		{"git update-index --assume-unchanged src/b; echo hidden >src/b", "git checkout -- src/b"},
		{"git stash -qu; rm x.env; git merge -q topic >/dev/null || true", "git reset --hard"},
		{"rm -r src; echo file >src", "git reset --hard"},
		{"mkdir d; echo inside >d/x", "git reset --hard"},
		{"git checkout -q --detach; git commit -qm loose", "git checkout -qf main"},
		{"", "git checkout -- ."},
		{"", "cd src && git checkout HEAD~1 a"},
		{"", "git checkout topic -- ."},
		{"", "git checkout -qf topic"},
		{"", "git checkout -qB spare"},
		{"rm new.txt", "git switch -q --discard-changes topic"},
		{"", "git restore -SW ."},
		{"", `cd "$(git rev-parse --show-toplevel)/src" && git restore -s topic a`},
		{"", "git rm -qrf src added"},
		{"", "git clean -qfd"},
		{"echo new >src/new", "git -C src clean -qf"},
		{"", "git clean -qxdf && git reset --hard"},
		{"", "git stash drop -q"},
		{"", "git stash clear"},
		{"", "git branch -qD spare topic"},
		{"", "git branch --format='%(refname:short)' | grep spare | xargs git branch -qD"},
		{"", "git branch -f spare main; git tag -f v1 main"},
		{"", "git branch -M topic"},
		{"", "git branch --move --force main spare"},
		{"", "git update-ref refs/heads/spare main"},
		{"", "git diff | git apply -R"},
		{"", "rm -rf notes src x.env"},
		{"", "rm -rf notes/*"},
		{"", "find . -name '*.txt' -delete"},
		{"", "find . -name '*.txt' -o -name '*.env' | xargs rm"},
		{"", "git ls-files -oz | xargs -0 rm"},
		{"", "cd src && rm $(git ls-files)"},
		{"", `find src -type f -print | while read -r f; do rm "$f"; done`},
		{"", "sort c >c; cp new.txt x.env"},
		{"", "mv new.txt c"},
		{"", "echo through >notes/link"},
		{"", "chmod -R 700 notes"},
		{"", `find . \( -name '*.txt' -o -name '*.env' \) -delete`},
		{built, "rm -rf build vendor"},
		{built, "echo >kept.log; rm build/*"},
		{built, "find . -name '*.log' -exec rm {} + -o -name build -prune -exec rm -r {} +"},
		{built, "cp new.txt build/t.sh"},
		{"", "git stash -qu && git stash drop -q"},
		{"git stash -q", "git stash pop -q && git reset -q --hard"},
		{"", "git add -A && git reset -q --hard"},
		{"", "git add -A && git commit -qm all && git clean -qfd"},
		{"", "git reset -q && git clean -qfd"},
		{"", "git reset -q HEAD~1 && git checkout -q . && git clean -qf"},
		{"", "git rm -q --cached src/b && git clean -qf"},
		{"git stash -qu; rm x.env", "git checkout -q topic && git reset -q --hard main"},
		{"", "git checkout -qb try && git commit -qam try && git checkout -q main && git branch -qD try"},
		{"", "mv notes old && rm -r old"},
		{"", "mv c loose && git clean -qf"},
		{"git stash -qu; rm x.env; git merge -q topic >/dev/null || echo resolved >src/a", "git merge --abort"},
		{submodule, "git reset --hard --recurse-submodules"},
		{submodule, "git submodule -q foreach 'git reset --hard; git clean -qfd'"},
		{submodule + "; git -C sub commit -qam mine", "git submodule -q update --force"},
		{submodule, "rm -rf sub"},
	} {
		t.Run(c.line, func(t *testing.T) {
			p := newPlace(t, history+"\n"+c.setUp)
			before, bytes := p.state(), p.files(true)
			taken, gaps := p.take(c.line)
			if gaps != nil || p.files(true) != bytes {
				t.Fatalf("the snapshot has gaps, or touched the repository: %v", gaps)
			}
			p.run(c.line)
			if p.state() == before {
				t.Fatal("the command changed nothing")
			}
			if i%2 == 0 { // as when the hook hears that the command has ended
				p.narrow(taken)
			}
			p.run("git reflog expire --expire-unreachable=now HEAD $(git for-each-ref --format='%(refname)' refs/heads); git prune")
			if p.restore(taken); p.state() != before {
				t.Errorf("it was:\n%s\nand came back as:\n%s", before, p.state())
			}
		})
	}
}

func TestUndoSparesLaterWorkAndSavesWhatItReplaces(t *testing.T) {
	p := newPlace(t, history)
	const line = "git reset --hard HEAD~1; git clean -qf -e new.txt"
	taken, _ := p.take(line)
	p.run(line)
	p.narrow(taken)
	p.run("echo since >src/a; git commit -qam since; echo since >c; echo since >new.txt; echo since >src/b")
	later := p.state()

	replaced := p.restore(taken)
	if got := p.run("git log -1 --format=%s; grep -h . src/a c later new.txt src/b"); got != "second\nedited\nedited\nlater\nsince\nsince\n" {
		t.Errorf("after undo:\n%s", got)
	}
	if p.restore(replaced); p.state() != later {
		t.Errorf("it was:\n%s\nand came back as:\n%s", later, p.state())
	}
}

func TestWhatNoSnapshotCoversIsAGap(t *testing.T) {
	p := newPlace(t, history+"; ln -s ../elsewhere away; mkdir ../elsewhere; echo x >../elsewhere/x; truncate -s 2M big.env; git init -q --bare ../bare")
	for line, want := range map[string]string{
		"git push -f": "not in a work tree", "git gc --prune=now": "not in a work tree", "cd $X && git reset --hard": "cannot be told",
		"GIT_DIR=../x git reset --hard": "cannot be told", "rsync -a --delete src/ host:src/": "not in a work tree",
		"rm -rf .git": "own history", "rm -rf .": "own history", "rm .git/HEAD": "own history", "find . -name HEAD -delete": "own history",
		"find . -type f -delete": "own history", "git -C ../bare branch -D x": "own history",
		"rm -rf ~/Documents": "outside any", "rm away/x": "outside any", "rm -rf away/": "outside any", "echo >away/x": "outside any",
		"rm c; echo {1..300000}": "cannot be told",
		"git clean -fdx":         "more than 1 MiB", "rm big.env": "more than 1 MiB",
	} {
		if _, gaps := p.take(line); len(gaps) == 0 || !strings.Contains(gaps[0].Why.Error(), want) {
			t.Errorf("%s: the gaps are %v, want %q", line, gaps, want)
		}
	}
	if taken, _ := p.take("git clean -fdx"); len(taken) != 1 || !slices.ContainsFunc(taken[0].Files, func(f file) bool { return f.Path == "new.txt" }) {
		t.Errorf("what fits was not saved: %+v", taken)
	}
	if _, gaps := p.take("rm away"); gaps != nil {
		t.Errorf("removing a link reaches only the link: %v", gaps)
	}
}

func TestTakingRunsNothingThatTheRepositoryNames(t *testing.T) {
	p := newPlace(t, history+`; echo '* filter=mark' >.gitattributes; echo B >src/b
		git config filter.mark.clean 'echo >../ran'; git config filter.mark.required true; git config core.fsmonitor 'echo >../ran; false'`)
	if taken, gaps := p.take("git reset --hard topic; git clean -fd; git stash clear"); len(taken) != 1 || gaps != nil {
		t.Errorf("taken %v, gaps %v", taken, gaps)
	}
	if _, err := os.Stat(p.bin.Home + "/ran"); err == nil {
		t.Error("a filter or monitor ran")
	}
}

func TestRestoringFollowsNoLink(t *testing.T) {
	p := newPlace(t, history+"; mkdir ../elsewhere; echo theirs >../elsewhere/a")
	taken, _ := p.take("rm src/a")
	p.run("rm -r src; ln -s ../elsewhere src")
	p.restore(taken)
	if got := p.run("grep -h . src/a ../elsewhere/a"); got != "edited\ntheirs\n" {
		t.Errorf("the files hold %q", got)
	}
}

func TestSnapshotsExpireByAgeAndByRoom(t *testing.T) {
	p := newPlace(t, "git init -q; truncate -s 1000K big")
	var ids []string
	for i := range shelves + 1 {
		taken, _ := p.take("rm big")
		ids = append(ids, taken[0].ID)
		testenv.Must(t, os.Chtimes(taken[0].file(contentFile), time.Time{}, time.Now().Add(time.Duration(i-24)*time.Hour)))
	}
	gone := func(id string) bool { _, err := p.store.Open(id); return errors.Is(err, undo.ErrObsolete) }
	if !gone(ids[0]) || gone(ids[1]) {
		t.Error("only the oldest should have made room")
	}
	if p.store.Expire(time.Now().Add(lifetime)); !gone(ids[shelves]) {
		t.Error("a snapshot outlived its week")
	}
}
