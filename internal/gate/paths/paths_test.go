package paths

import (
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"otomo/internal/testenv"
)

func TestNamesAreClassified(t *testing.T) {
	bin := testenv.NewBin(t)
	g := NewGuard(bin.Dirs())
	for want, names := range map[Class]string{
		Own: `.config/otomo/config.toml .local/share/otomo/otomo.db-wal .local/state/otomo .local/share/otomo/id_rsa.pub
			.config/omarchy/plugins/otomo.assistant/manifest.json /proc/self/environ`,
		Secret: `.ssh .ssh/config .aws/config backup/.ssh/work backup/.aws/config app/.env app/.ENV.local app/prod.env app/.env.bak
			app/.secrets/db app/secrets/db_password app/secrets/prod.yml tls/key.pem auth.json terraform.tfstate.backup
			.config/chromium/Default/History .bash_history Downloads/Chrome-Passwords.csv /etc/shadow /proc/1/task/1/environ`,
		Ordinary: `notes.txt .bashrc .ssh/id_ed25519.pub .sshrc app/.env.example app/environment.ts app/secrets/store.go
			app/credentials.go app/locales/en/auth.json tls/fullchain.pem .config/chromium-flags.conf .config/otomo2
			/etc/ssh/ssh_host_rsa_key.pub /etc/passwd /proc/meminfo`,
	} {
		for name := range strings.FieldsSeq(names) {
			if got := g.Now().Classify(g.Spelled("", name)); got != want {
				t.Errorf("%s has class %d, want %d", name, got, want)
			}
		}
	}
}

func TestALinkIsAsGuardedAsItsNameOrItsTarget(t *testing.T) {
	bin := testenv.NewBin(t)
	g := NewGuard(bin.Dirs())
	bin.Write("vault/key", "x")
	bin.Write("plain", "x")
	for link, target := range map[string]string{".gnupg": "vault", "note": ".gnupg/key", ".env": "plain", "later": ".config/otomo/new"} {
		testenv.Must(t, os.Symlink(target, filepath.Join(bin.Home, link)))
	}
	for name, want := range map[string]Class{"vault/key": Secret, "note": Secret, ".env": Secret, "later": Own, "plain": Ordinary} {
		if got := g.Now().Classify(filepath.Join(bin.Home, name)); got != want {
			t.Errorf("%s has class %d, want %d", name, got, want)
		}
	}
}

func TestAbsoluteReadsPathsAsPeopleWriteThem(t *testing.T) {
	bin := testenv.NewBin(t)
	g := NewGuard(bin.Dirs())
	for path, want := range map[string]string{"~": "~", "~/a": "~/a", "$HOME/a/": "~/a", "a": "~/work/a", "../a": "~/a", "~a": "~/work/~a"} {
		if got, err := g.Absolute(bin.Home+"/work", path); err != nil || g.Short(got) != want {
			t.Errorf("%s is %s, %v, want %s", path, got, err, want)
		}
	}
	for _, path := range []string{"", "a\x00b", strings.Repeat("a/", 3000)} {
		if _, err := g.Absolute("", path); err == nil {
			t.Errorf("%.20q was accepted", path)
		}
	}
}

func TestFollowAgreesWithTheSystem(t *testing.T) {
	bin := testenv.NewBin(t)
	bin.Write("a/b/a/file", "")
	for link, target := range map[string]string{"b": "a/b", "a/a": "..", "a/b/b": bin.Home + "/a", "loop": "loop"} {
		testenv.Must(t, os.Symlink(target, filepath.Join(bin.Home, link)))
	}
	parts := []string{"a", "b", "a", "b", "..", ".", "", "file", "loop"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		names := []string{bin.Home}
		for range random.IntN(7) {
			names = append(names, parts[random.IntN(len(parts))])
		}
		path := strings.Join(names, "/")
		got := Follow(path)
		if want, err := filepath.EvalSymlinks(path); err == nil && got != want {
			t.Fatalf("%s leads to %s, want %s", path, got, want)
		}
	}
}

func TestProjectIsTheRepositoryOrElseTheFolder(t *testing.T) {
	bin := testenv.NewBin(t)
	bin.Write("repo/.git", "gitdir: elsewhere")
	for dir, want := range map[string]string{"/repo/a/b": "/repo", "/repo": "/repo", "/other": "/other"} {
		if got := Project(bin.Home + dir); got != bin.Home+want {
			t.Errorf("%s is in %s", dir, got)
		}
	}
}

func TestSecretsUnderListsThemAllOrFails(t *testing.T) {
	bin := testenv.NewBin(t)
	g := NewGuard(bin.Dirs())
	for _, name := range []string{".ssh/a", ".ssh/b", "app/node_modules/x/.env", "py/.env/lib.py", "go/credentials/a.go", "../outside/.env"} {
		bin.Write(name, "")
	}
	testenv.Must(t, os.Symlink("../outside", bin.Home+"/link"))
	got, err := g.Now().SecretsUnder(t.Context(), bin.Home)
	for i := range got {
		got[i] = g.Short(got[i])
	}
	want := []string{"~/.config/otomo", "~/.local/share/otomo", "~/.local/state/otomo", "~/.ssh", "~/app/node_modules/x/.env"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v, want %q", got, err, want)
	}
	if _, err := g.Now().secretsUnder(t.Context(), bin.Home, 5); err == nil || !strings.Contains(err.Error(), "more than 5") {
		t.Errorf("past the limit: %v", err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := g.Now().SecretsUnder(cancelled, bin.Home); err == nil {
		t.Error("a cancelled walk passed for a whole one")
	}
}
