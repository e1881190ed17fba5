package keys

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"otomo/internal/sys/atomicfile"
)

// A keyFile is the path of a JSON object of names and keys.
type keyFile string

// read also takes away any access that others have, as after a restore from a backup.
func (f keyFile) read() (map[string]string, error) {
	data, err := os.ReadFile(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(string(f)); err == nil && info.Mode().Perm()&0o077 != 0 {
		if err := os.Chmod(string(f), 0o600); err != nil {
			return nil, fmt.Errorf("others can read the file: %w", err)
		}
	}
	var all map[string]string
	// The parser's own message is left out, since it may quote a key.
	if data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff"))); len(data) > 0 && json.Unmarshal(data, &all) != nil {
		return nil, fmt.Errorf("%s is not a JSON object of names and keys; mend it, or delete it and log in again", f)
	}
	return all, nil
}

// set removes the name if the key is empty.
func (f keyFile) set(name, key string) error {
	all, err := f.read()
	if err != nil || all[name] == key {
		return err
	}
	if all == nil {
		all = map[string]string{}
	}
	if all[name] = key; key == "" {
		delete(all, name)
	}
	data, err := json.MarshalIndent(all, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(string(f), append(data, '\n'), 0o600)
}
