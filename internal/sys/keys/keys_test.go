package keys

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"

	"otomo/internal/testenv"
)

func noBus() (*dbus.Conn, error) { return nil, errors.New("no session bus") }

// A desktop is a private session bus, and a place for the file.
type desktop struct {
	t       *testing.T
	bin     *testenv.Bin
	address string
	conn    *dbus.Conn
	file    string
}

func newDesktop(t *testing.T) *desktop {
	bin := testenv.NewBin(t)
	d := &desktop{t: t, bin: bin, address: bin.Bus(), file: filepath.Join(bin.Home, "otomo", "keys.json")}
	d.conn = d.connect()
	return d
}

func (d *desktop) connect() *dbus.Conn {
	conn, err := dbus.Connect(d.address)
	testenv.Must(d.t, err)
	d.t.Cleanup(func() { conn.Close() })
	return conn
}

func (d *desktop) store() *Store {
	return New(func() (*dbus.Conn, error) { return d.conn, nil }, d.file)
}

// startKeyring runs gnome-keyring: with an unlocked login keyring if there is
// a password, and else with no collection at all.
func (d *desktop) startKeyring(password string) {
	cmd := exec.Command(testenv.Need(d.t, "gnome-keyring-daemon"), "--foreground", "--components=secrets")
	if password != "" {
		cmd.Args, cmd.Stdin = append(cmd.Args, "--unlock"), strings.NewReader(password)
	}
	cmd.Env = d.bin.Env
	watcher, appeared := d.connect(), make(chan *dbus.Signal, 8)
	testenv.Must(d.t, watcher.AddMatchSignal(dbus.WithMatchMember("NameOwnerChanged"), dbus.WithMatchArg(0, busName)))
	watcher.Signal(appeared)
	testenv.Must(d.t, cmd.Start())
	exited := make(chan struct{})
	go func() { _ = cmd.Wait(); close(exited) }()
	d.t.Cleanup(func() { _ = cmd.Process.Kill(); <-exited })
	for {
		select {
		case signal := <-appeared:
			if strings.HasSuffix(signal.Name, "NameOwnerChanged") {
				return
			}
		case <-exited:
			testenv.Skip(d.t, "gnome-keyring-daemon cannot run here")
		}
	}
}

func (d *desktop) lock() {
	login := []dbus.ObjectPath{servicePath + "/collection/login"}
	testenv.Must(d.t, d.conn.Object(busName, servicePath).Call(secretAPI+"Service.Lock", 0, login).Err)
}

func set(t *testing.T, s *Store, name, key, wantWhere string) {
	t.Helper()
	if where, err := s.Set(t.Context(), name, key); err != nil || where != wantWhere {
		t.Fatalf("saved in %q, %v; want %q", where, err, wantWhere)
	}
}

func has(t *testing.T, s *Store, name, want string) {
	t.Helper()
	if key, err := s.Get(t.Context(), name); err != nil || key != want {
		t.Errorf("%s is %q, %v; want %q", name, key, err, want)
	}
}

func TestKeysLastAndCanBeReplacedAndDeleted(t *testing.T) {
	for name, setUp := range map[string]func(*desktop) string{
		"in the keyring":                    func(d *desktop) string { d.startKeyring("password"); return Keyring },
		"in a file with no service":         func(d *desktop) string { return d.file },
		"in a file with no default keyring": func(d *desktop) string { d.startKeyring(""); return d.file },
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesktop(t)
			where, s := setUp(d), d.store()
			has(t, s, "openai", "")
			set(t, s, "openai", "old", where)
			set(t, s, "openai", "\ufeff new\r\n", where)
			set(t, s, "xai", "other", where)
			has(t, s, "openai", "new")
			has(t, d.store(), "openai", "new")

			for range 2 {
				testenv.Must(t, s.Delete(t.Context(), "openai"))
			}
			has(t, s, "openai", "")
			has(t, d.store(), "openai", "")
			has(t, d.store(), "xai", "other")
			if known := s.Known(); !slices.Equal(known, []string{"old", "new", "other"}) {
				t.Errorf("knows %q", known)
			}
			if _, err := os.Stat(d.file); errors.Is(err, fs.ErrNotExist) != (where == Keyring) {
				t.Errorf("the file: %v", err)
			}
		})
	}
}

func TestTheNewestKeyWinsWhenTheKeyringComesAndGoes(t *testing.T) {
	d := newDesktop(t)
	d.startKeyring("password")
	set(t, d.store(), "openai", "first", Keyring)
	set(t, New(noBus, d.file), "openai", "second", d.file)
	has(t, d.store(), "openai", "second")
	set(t, d.store(), "openai", "third", Keyring)
	has(t, d.store(), "openai", "third")
	has(t, New(noBus, d.file), "openai", "")
}

func TestOnlyTheFirstReadUsesTheBus(t *testing.T) {
	d := newDesktop(t)
	d.startKeyring("password")
	set(t, d.store(), "openai", "key", Keyring)
	trips := 0
	s := New(func() (*dbus.Conn, error) { trips++; return d.conn, nil }, d.file)
	for range 3 {
		has(t, s, "openai", "key")
		has(t, s, "local", "")
	}
	if trips != 2 {
		t.Errorf("made %d trips for two names", trips)
	}
}

// The private bus has no prompter, so gnome-keyring dismisses its prompts.
func TestALockedKeyringIsAnErrorAndNoReasonToUseTheFile(t *testing.T) {
	d := newDesktop(t)
	d.startKeyring("password")
	set(t, d.store(), "openai", "key", Keyring)
	d.lock()
	s := d.store()
	has(t, s, "local", "")
	_, getErr := s.Get(t.Context(), "openai")
	_, againErr := s.Get(t.Context(), "openai")
	_, setErr := s.Set(t.Context(), "xai", "key")
	for _, err := range []error{getErr, againErr, setErr, s.Delete(t.Context(), "openai")} {
		if !errors.Is(err, errLocked) {
			t.Errorf("got %v", err)
		}
	}
	if _, err := os.Stat(d.file); err == nil {
		t.Error("a key went to the file")
	}
}

func TestAPromptEndsWithItsAnswerOrIsTakenDown(t *testing.T) {
	const path = servicePath + "/prompt/1"
	d := newDesktop(t)
	service, k := d.connect(), &keyring{conn: d.conn}
	_, err := service.RequestName(busName, 0)
	testenv.Must(t, err)
	shown, dismissed := make(chan func(), 1), make(chan struct{})
	testenv.Must(t, service.ExportMethodTable(map[string]any{
		"Prompt":  func(string) *dbus.Error { (<-shown)(); return nil },
		"Dismiss": func() *dbus.Error { close(dismissed); return nil },
	}, path, secretAPI+"Prompt"))

	shown <- func() { _ = service.Emit(path, secretAPI+"Prompt.Completed", false, dbus.MakeVariant("")) }
	testenv.Must(t, k.await(t.Context(), path))

	ctx, cancel := context.WithCancel(t.Context())
	shown <- cancel
	if err := k.await(ctx, path); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	<-dismissed
}

func TestTheFileIsPrivateHoweverItWasSaved(t *testing.T) {
	file := filepath.Join(t.TempDir(), "keys.json")
	private := func() {
		t.Helper()
		if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("got %v, %v", info, err)
		}
	}
	set(t, New(noBus, file), "a", "one", file)
	private()
	testenv.Must(t, os.WriteFile(file, []byte("\ufeff{\r\n\"a\": \"two\"\r\n}\r\n"), 0o600))
	testenv.Must(t, os.Chmod(file, 0o644))
	has(t, New(noBus, file), "a", "two")
	private()
}

func TestABrokenFileIsNamedAndKept(t *testing.T) {
	const broken = `{"a": hunter2}`
	file := filepath.Join(t.TempDir(), "keys.json")
	testenv.Must(t, os.WriteFile(file, []byte(broken), 0o600))
	_, err := New(noBus, file).Set(t.Context(), "b", "two")
	if err == nil || !strings.Contains(err.Error(), file+" is not a JSON object") {
		t.Errorf("got %v", err)
	}
	if data, _ := os.ReadFile(file); string(data) != broken {
		t.Errorf("the file now holds %s", data)
	}
}

func TestWhatCannotBeAKeyIsRefused(t *testing.T) {
	s := New(noBus, filepath.Join(t.TempDir(), "keys.json"))
	for _, key := range []string{" \n", "one\ntwo", "\xff", strings.Repeat("a", MaxKey+1)} {
		if _, err := s.Set(t.Context(), "a", key); err == nil {
			t.Errorf("saved %.20q", key)
		}
	}
}

func TestAKeyIsFoundOnceTheDesktopHasStarted(t *testing.T) {
	d := newDesktop(t)
	d.startKeyring("password")
	set(t, d.store(), "openai", "key", Keyring)
	bus := noBus
	s := New(func() (*dbus.Conn, error) { return bus() }, d.file)
	has(t, s, "openai", "")
	bus = d.store().bus
	has(t, s, "openai", "key")
}

func TestAKeyIsFoundInAKeyringThatStartsLater(t *testing.T) {
	d := newDesktop(t)
	s := d.store()
	has(t, s, "openai", "")
	d.startKeyring("password")
	set(t, d.store(), "openai", "key", Keyring)
	s.missed["openai"] = s.missed["openai"].Add(-lookAgain)
	has(t, s, "openai", "key")
}

func TestAPurgeEmptiesTheKeyringOfOurKeys(t *testing.T) {
	d := newDesktop(t)
	d.startKeyring("password")
	for _, name := range []string{"openai", "connector/a"} {
		_, err := d.store().Set(t.Context(), name, "a-key-of-some-length")
		testenv.Must(t, err)
	}
	testenv.Must(t, Purge(t.Context(), func() (*dbus.Conn, error) { return d.conn, nil }))
	for _, name := range []string{"openai", "connector/a"} {
		if key, _ := d.store().Get(t.Context(), name); key != "" {
			t.Errorf("%s still has its key", name)
		}
	}
	testenv.Must(t, Purge(t.Context(), noBus))
}
