package e2e

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"otomo/internal/api"
	"otomo/internal/daemon"
	"otomo/internal/store"
	"otomo/internal/testenv"
	"otomo/test/product"
)

func TestADamagedDatabaseIsSetAsideAndWhatCanBeReadIsKept(t *testing.T) {
	w := newWorld(t)
	client := w.Connect(api.Script, nil)
	for i := range 200 {
		_, err := api.AddFact.Call(t.Context(), client, api.NewFact{Text: fmt.Sprintf("fact%03d %s", i, strings.Repeat("padding ", 25))})
		testenv.Must(t, err)
	}
	w.OK("stop")
	const pageSize = 4096
	damaged := []byte(read(t, w.Dirs.Database()))
	page := bytes.Index(damaged, []byte("fact100 padding padding")) / pageSize * pageSize
	clear(damaged[page : page+pageSize])
	testenv.Must(t, os.WriteFile(w.Dirs.Database(), damaged, 0o600))

	w.Fails("the database is damaged; after `otomo stop`", "memory", "list", "--limit", "0")
	w.OK("stop")
	r := w.Pipe("", "memory", "list", "--limit", "0")
	contains(t, r.Stderr, "the database was damaged")
	contains(t, r.Stdout, "fact000", "fact070", "fact130", "fact199")
	lacks(t, r.Stdout, "fact100")
	contains(t, w.OK("memory", "search", "fact130"), "fact130")
	aside := store.SetAside(w.Dirs.Database())
	if len(aside) != 1 || !strings.Contains(read(t, aside[0]), "fact199") {
		t.Fatalf("set aside: %v", aside)
	}
	contains(t, w.Pipe("", "doctor").Stdout, aside[0])
}

func TestAFileThatIsNoDatabaseIsSetAsideUnchanged(t *testing.T) {
	w := newWorld(t)
	for _, junk := range []string{"these are the user's bytes, and no database at all", strings.Repeat("\x00", 8192)} {
		testenv.Must(t, os.WriteFile(w.Dirs.Database(), []byte(junk), 0o600))
		contains(t, w.Pipe("", "memory", "add", "still works").Stderr, "the database was damaged")
		contains(t, w.OK("memory", "list"), "still works")
		w.OK("stop")
		if !slices.ContainsFunc(store.SetAside(w.Dirs.Database()), func(file string) bool { return read(t, file) == junk }) {
			t.Errorf("%.20q is gone", junk)
		}
	}
}

// confined runs a script in which $HOME is mounted by some of bubblewrap's options, and otomo is "$0".
func (w *world) confined(t *testing.T, script string, mount ...string) string {
	args := slices.Concat([]string{"--unshare-pid", "--die-with-parent", "--dev-bind", "/", "/", "--proc", "/proc"}, mount)
	cmd := exec.CommandContext(t.Context(), testenv.Need(t, "bwrap"), append(args, "/bin/sh", "-c", script, w.Binary)...)
	cmd.Env = w.Env
	out, _ := cmd.CombinedOutput() // what it printed tells
	return string(out)
}

func TestAFullDiskIsNamedAndLosesNothing(t *testing.T) {
	w := newWorld(t, (*testenv.Bin).Sandbox, func(b *testenv.Bin) { b.Link("cat", "rm") })
	out := w.confined(t, `fill() { cat /dev/zero >"$HOME/.local/share/otomo/filler" 2>/dev/null; }
		"$0" memory add "before the disk filled"; fill
		"$0" memory add "while it was full" || echo refused
		"$0" memory list | while read -r line; do echo "full: $line"; done
		rm "$HOME/.local/share/otomo/filler"
		"$0" memory add "after it was freed"; "$0" stop; fill
		"$0" memory add "in a new daemon" || echo "refused again"
		rm "$HOME/.local/share/otomo/filler"; echo LIST; "$0" memory list; "$0" stop`,
		"--size", "8000000", "--perms", "700", "--tmpfs", w.Dirs.Data)
	said, kept, _ := strings.Cut(out, "LIST")
	contains(t, said, "is full; free some space, and try again\nrefused\nfull: ", "is full; free some space, and try again\nrefused again")
	contains(t, kept, "before the disk filled", "after it was freed")
	lacks(t, kept, "while it was full", "damaged")
}

func TestAReadOnlyHomeIsNamed(t *testing.T) {
	w := newWorld(t, (*testenv.Bin).Sandbox)
	w.OK("memory", "add", "still here")
	w.OK("stop")
	out := w.confined(t, `"$0" memory list; "$0" check "ls"`, "--ro-bind", w.Dirs.Home, w.Dirs.Home, "--bind", w.bin.Runtime, w.bin.Runtime)
	contains(t, out, "the daemon did not start", "read-only file system", "read")
	contains(t, w.OK("memory", "list"), "still here")
}

func TestKillsDuringWritesLoseNothingThatWasAcknowledged(t *testing.T) {
	w := newWorld(t)
	rounds := 10
	if os.Getenv("SOAK") != "" {
		rounds = 200
	}
	random := rand.New(rand.NewPCG(1, 9))
	var acknowledged sync.Map
	for round := range rounds {
		client := w.Connect(api.Script, nil)
		status, err := api.GetStatus.Call(t.Context(), client, api.None{})
		testenv.Must(t, err)
		var writers sync.WaitGroup
		writing := make(chan struct{}, 1)
		for writer := range 4 {
			writers.Go(func() {
				for i := 0; ; i++ {
					text := fmt.Sprintf("round %d writer %d fact %d", round, writer, i)
					if _, err := api.AddFact.Call(t.Context(), client, api.NewFact{Text: text}); err != nil {
						return
					}
					acknowledged.Store(text, true)
					select {
					case writing <- struct{}{}:
					default:
					}
				}
			})
		}
		<-writing
		time.Sleep(time.Duration(random.IntN(30_000)) * time.Microsecond)
		testenv.Must(t, syscall.Kill(status.PID, syscall.SIGKILL))
		writers.Wait()
		testenv.Must(t, daemon.AwaitExit(t.Context(), w.Dirs))
	}
	for _, fact := range product.JSON[[]api.Fact](w.Otomo, "memory", "list", "--limit", "0") {
		acknowledged.Delete(fact.Text)
	}
	for text := range acknowledged.Range {
		t.Errorf("%q was lost", text)
	}
	lacks(t, w.Pipe("", "doctor").Stdout, "damaged")
}
