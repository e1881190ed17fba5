package snapshot

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"otomo/internal/sys/proc"
)

// maxListing bounds what git prints about a repository.
const maxListing = 128 << 20

func isRepository(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// A repo runs git in one folder.
type repo struct {
	runner *proc.Runner
	dir    string
}

// command keeps git from running what the repository's configuration names: a
// hook acts before the client has approved anything, and outside its sandbox.
func (r repo) command(args ...string) proc.Cmd {
	return proc.Cmd{
		Argv: append([]string{"git", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null", "-c", "log.showSignature=false"}, args...),
		Dir:  r.dir, MaxOutput: maxListing,
		Env: []string{"GIT_OPTIONAL_LOCKS=0", "GIT_ALLOW_PROTOCOL=none", "GIT_NO_LAZY_FETCH=1", "LC_ALL=C"},
	}
}

// list runs git, and splits what it prints at NUL bytes.
func (r repo) list(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.runner.Output(ctx, r.command(args...))
	return split(out), err
}

func split(out []byte) []string {
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 })
}

// line returns git's one line of answer, or "" if it has none.
func (r repo) line(ctx context.Context, args ...string) string {
	out, _ := r.runner.Output(ctx, r.command(args...))
	return strings.TrimSuffix(string(out), "\n")
}

// feed runs git with input, unless there is none.
func (r repo) feed(ctx context.Context, input []byte, args ...string) error {
	if len(input) == 0 {
		return nil
	}
	cmd := r.command(args...)
	cmd.Stdin = input
	_, err := r.runner.Output(ctx, cmd)
	return err
}

func (r repo) resolve(ctx context.Context, revision string) string {
	return r.line(ctx, "rev-parse", "-q", "--verify", "--end-of-options", revision)
}

// head returns the current branch's full name or else the commit, and the commit if there is one.
func (r repo) head(ctx context.Context) (head, commit string) {
	commit = r.resolve(ctx, "HEAD")
	if branch := r.line(ctx, "symbolic-ref", "-q", "HEAD"); branch != "" {
		return branch, commit
	}
	return commit, commit
}

// status lists the tracked paths that have changes, each after two letters and a space.
func (r repo) status(ctx context.Context, pathspecs []string) ([]string, error) {
	cmd := r.command(append([]string{"status", "--porcelain", "-z", "--no-renames", "-uno", "--ignore-submodules=dirty", "--"}, pathspecs...)...)
	// With its filter switched off, a file at worst looks changed and is saved needlessly.
	filters := split([]byte(r.line(ctx, "config", "-z", "--name-only", "--get-regexp", `^filter\.`)))
	for i, key := range filters {
		cmd.Env = append(cmd.Env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=", i))
	}
	if len(filters) > 0 {
		cmd.Env = append(cmd.Env, fmt.Sprint("GIT_CONFIG_COUNT=", len(filters)))
	}
	out, err := r.runner.Output(ctx, cmd)
	return split(out), err
}

// An index is git's index, or the part that some pathspecs match.
type index struct {
	entries    map[string][]string
	unwatched  []string // paths whose edits git status is told to overlook
	submodules []string
}

const submoduleMode = "160000"

func (r repo) index(ctx context.Context, pathspecs []string) (index, error) {
	if len(pathspecs) == 0 {
		pathspecs = []string{":/"}
	}
	lines, err := r.list(ctx, append([]string{"ls-files", "-z", "-v", "--stage", "--full-name", "--"}, pathspecs...)...)
	x := index{entries: make(map[string][]string, len(lines))}
	for _, line := range lines {
		tagged, path, _ := strings.Cut(line, "\t")
		tag, entry, _ := strings.Cut(tagged, " ")
		x.entries[path] = append(x.entries[path], entry)
		if strings.HasPrefix(entry, submoduleMode) {
			x.submodules = append(x.submodules, path)
		} else if tag == "S" || tag == strings.ToLower(tag) {
			x.unwatched = append(x.unwatched, path)
		}
	}
	return x, err
}

const stashRef = "refs/stash"

// refs returns every reference's object, by its full name.
func (r repo) refs(ctx context.Context) (map[string]string, error) {
	out, err := r.runner.Output(ctx, r.command("for-each-ref", "--format=%(refname) %(objectname)"))
	refs := map[string]string{}
	for fields := range slices.Chunk(strings.FieldsFunc(string(out), func(r rune) bool { return r == ' ' || r == '\n' }), 2) {
		refs[fields[0]] = fields[len(fields)-1]
	}
	return refs, err
}

func (r repo) stash(ctx context.Context) (entries []ref, err error) {
	if r.resolve(ctx, stashRef) == "" {
		return nil, ctx.Err()
	}
	lines, err := r.list(ctx, "log", "-g", "-z", "--format=%H %gs", stashRef, "--")
	for _, line := range lines {
		object, message, _ := strings.Cut(line, " ")
		entries = append(entries, ref{message, object})
	}
	return entries, err
}

// pending returns git's own folder, and those of its files that record an
// unfinished merge, pick or revert. One that is absent has no content.
func (r repo) pending(ctx context.Context) (gitDir string, files map[string][]byte) {
	gitDir, files = r.line(ctx, "rev-parse", "--absolute-git-dir"), map[string][]byte{}
	for _, name := range []string{"MERGE_HEAD", "MERGE_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD"} {
		files[name] = nil
		path := filepath.Join(gitDir, name)
		if info, err := os.Lstat(path); err == nil && gitDir != "" && info.Mode().IsRegular() && info.Size() < 1<<20 {
			files[name], _ = os.ReadFile(path)
		}
	}
	return gitDir, files
}
