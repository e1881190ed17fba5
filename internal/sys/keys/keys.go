// Package keys keeps providers' keys: in the Secret Service, or in a file that
// only the user can read where there is none.
package keys

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/godbus/dbus/v5"

	"otomo/internal/sys/await"
)

// Keyring is the place that [Store.Set] names for the Secret Service.
const Keyring = "the system keyring"

// MaxKey is the longest key, in bytes.
const MaxKey = 64 << 10

// lookAgain is how long it counts that there was no keyring. KeePassXC, for one, starts whenever the user does.
const lookAgain = 10 * time.Second

// A Store holds keys by name. It is safe for concurrent use.
type Store struct {
	bus  func() (*dbus.Conn, error)
	file keyFile
	// busy is held during I/O, so that two callers raise one unlock prompt.
	busy await.Mutex

	mu     sync.Mutex
	cached map[string]string
	// missed holds when a name was last looked for with no keyring there.
	missed map[string]time.Time
	known  []string
}

// New returns a store that uses the Secret Service on the session bus, or else
// the file. It does no I/O, and never closes a connection that bus returns.
func New(bus func() (*dbus.Conn, error), file string) *Store {
	return &Store{bus: bus, file: keyFile(file), busy: await.NewMutex(), cached: map[string]string{}, missed: map[string]time.Time{}}
}

// Get returns the key, or "" if there is none. Once a keyring has answered,
// it is not asked again. It asks to unlock the keyring only if the key is in it.
func (s *Store) Get(ctx context.Context, name string) (string, error) {
	if key, ok := s.recall(name); ok {
		return key, nil
	}
	var key string
	err := s.exclusively(ctx, func() (err error) {
		var ok bool
		if key, ok = s.recall(name); ok {
			return nil
		}
		key, err = s.load(ctx, name)
		switch {
		case errors.Is(err, errNoBus):
			return nil // Not remembered: the desktop may start later.
		case errors.Is(err, errNoKeyring):
			s.mu.Lock()
			defer s.mu.Unlock()
			s.missed[name] = time.Now()
			return nil
		case err == nil:
			s.remember(name, key)
		}
		return err
	})
	if err != nil {
		return "", fmt.Errorf("cannot read the key for %s: %w", name, err)
	}
	return key, nil
}

// load looks in the file first. Saving to the keyring takes a key out of the
// file, so one that is there is the newer.
func (s *Store) load(ctx context.Context, name string) (string, error) {
	all, err := s.file.read()
	if err != nil || all[name] != "" {
		return all[name], err
	}
	var key string
	err = s.inKeyring(ctx, func(k *keyring) (err error) {
		key, err = k.get(ctx, name)
		return err
	})
	return key, err
}

// Set saves a key, without the white space around it, and says where: [Keyring]
// or the file's path. A keyring that stays locked is an error, not a reason to
// use the file.
func (s *Store) Set(ctx context.Context, name, key string) (where string, err error) {
	key = strings.TrimSpace(strings.TrimPrefix(key, "\ufeff"))
	switch {
	case key == "":
		return "", errors.New("the key is empty")
	case len(key) > MaxKey:
		return "", errors.New("the key is longer than 64 KiB; paste only the key")
	case !utf8.ValidString(key) || strings.ContainsFunc(key, unicode.IsControl):
		return "", errors.New("the key holds a line break or another control character; paste only the key")
	}
	err = s.exclusively(ctx, func() error {
		where = Keyring
		err := s.inKeyring(ctx, func(k *keyring) error { return k.set(ctx, name, key) })
		switch {
		case errors.Is(err, errNoKeyring):
			where, err = string(s.file), s.file.set(name, key)
		case err == nil:
			err = s.file.set(name, "")
		}
		if err == nil {
			s.remember(name, key)
		}
		return err
	})
	if err != nil {
		return "", fmt.Errorf("cannot save the key for %s: %w", name, err)
	}
	return where, nil
}

// Delete removes a key from both places. It is no error if there is none.
func (s *Store) Delete(ctx context.Context, name string) error {
	err := s.exclusively(ctx, func() error {
		s.mu.Lock()
		delete(s.cached, name)
		s.mu.Unlock()
		err := s.inKeyring(ctx, func(k *keyring) error { return k.delete(ctx, attributes(name)) })
		if errors.Is(err, errNoKeyring) {
			err = nil
		}
		return errors.Join(err, s.file.set(name, ""))
	})
	if err != nil {
		return fmt.Errorf("cannot delete the key for %s: %w", name, err)
	}
	return nil
}

// Purge deletes every key of Otomo's from the keyring, if there is one.
func Purge(ctx context.Context, bus func() (*dbus.Conn, error)) error {
	err := New(bus, "").inKeyring(ctx, func(k *keyring) error { return k.delete(ctx, map[string]string{"application": "otomo"}) })
	if err != nil && !errors.Is(err, errNoKeyring) {
		return fmt.Errorf("cannot delete the keys in the keyring: %w", err)
	}
	return nil
}

// Known returns every key that was read or saved so far, replaced and deleted
// ones too, for erasing them from text. It never waits for I/O.
func (s *Store) Known() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.known)
}

func (s *Store) exclusively(ctx context.Context, do func() error) error {
	if err := s.busy.LockContext(ctx); err != nil {
		return err
	}
	defer s.busy.Unlock()
	return do()
}

func (s *Store) inKeyring(ctx context.Context, do func(*keyring) error) error {
	conn, err := s.bus()
	if err != nil {
		return errNoBus
	}
	k, err := openKeyring(ctx, conn)
	if err != nil {
		return err
	}
	defer k.close()
	return do(k)
}

func (s *Store) recall(name string) (string, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	key, ok := s.cached[name]
	return key, ok || time.Since(s.missed[name]) < lookAgain
}

func (s *Store) remember(name, key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cached[name] = key
	if key != "" && !slices.Contains(s.known, key) {
		s.known = append(s.known, key)
	}
}
