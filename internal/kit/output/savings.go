package output

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// Savings sums every output that was ever folded, expired ones too.
type Savings struct {
	Since   time.Time `json:"since,omitzero"`
	Outputs int64     `json:"outputs"`
	Bytes   int64     `json:"bytes"`
	Shown   int64     `json:"shown"`
}

// Savings returns the running total.
func (s *Store) Savings() (Savings, error) {
	file, total, err := s.lockSavings(os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) {
		return total, nil
	}
	if err != nil {
		return total, err
	}
	return total, file.Close()
}

func (s *Store) count(e Entry) error {
	file, total, err := s.lockSavings(os.O_RDWR | os.O_CREATE)
	if err != nil {
		return err
	}
	if total.Outputs == 0 {
		total.Since = e.Time
	}
	total.Outputs++
	total.Bytes += int64(e.Bytes)
	total.Shown += int64(e.Shown)
	data, err := json.Marshal(total)
	if err == nil {
		_, err = file.WriteAt(data, 0)
	}
	return errors.Join(err, file.Close())
}

// lockSavings reads the total, and holds it until the file is closed.
func (s *Store) lockSavings(flags int) (*os.File, Savings, error) {
	file, err := os.OpenFile(filepath.Join(s.dir, "savings.json"), flags, 0o600)
	if err != nil {
		return nil, Savings{}, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		file.Close()
		return nil, Savings{}, fmt.Errorf("cannot lock %s: %w", file.Name(), err)
	}
	var total Savings
	if json.NewDecoder(file).Decode(&total) != nil {
		total = Savings{} // It is new or damaged, and the count starts over.
	}
	return file, total, nil
}
