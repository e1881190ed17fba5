package ledger

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"otomo/internal/sys/atomicfile"
)

// Apply makes the changes, unless anything has changed since they were planned.
// The record is saved first, so after a crash any later plan still knows what is ours.
func (p *Plan) Apply() error {
	l := p.ledger
	if err := os.MkdirAll(l.dir, 0o700); err != nil {
		return err
	}
	lock, err := os.Open(l.dir)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return fmt.Errorf("locking %s: %w", l.dir, err)
	}
	if err := p.checkFresh(); err != nil {
		return err
	}
	for _, path := range p.before.Writing {
		sweep(path)
	}

	p.during.Folders = slices.Clone(p.before.Folders)
	for _, w := range p.writes {
		p.during.Writing = append(p.during.Writing, w.path)
		if w.after.exists() {
			p.during.Folders = append(p.during.Folders, missingFolders(w.path)...)
		}
	}
	if err := l.save(p.during); err != nil {
		return err
	}
	for _, w := range p.writes {
		if err := w.do(); err != nil {
			return fmt.Errorf("%w; mend that and run it again, or uninstall", err)
		}
	}
	p.after.Folders = prune(p.during.Folders)
	return l.save(p.after)
}

// Revert undoes an applied plan, whose result turned out to be bad.
func (p *Plan) Revert() error {
	back := &Plan{ledger: p.ledger, before: p.after, during: book{Records: p.during.Records}, after: book{Records: p.before.Records}}
	for _, w := range p.writes {
		back.writes = append(back.writes, write{path: w.path, before: w.after, after: w.before})
	}
	return back.Apply()
}

func (p *Plan) checkFresh() error {
	stale := func(path string) error {
		return fmt.Errorf("%s changed in the meantime, so nothing was written; run it again", path)
	}
	b, err := p.ledger.read()
	if err != nil {
		return err
	}
	if encode(b) != encode(p.before) {
		return stale(p.ledger.file())
	}
	for _, w := range p.writes {
		if now, err := load(w.path); err != nil || now != w.before {
			return stale(w.path)
		}
	}
	return nil
}

func (w write) do() error {
	if w.backup != "" {
		if err := os.MkdirAll(filepath.Dir(w.backup), 0o700); err != nil {
			return err
		}
		if err := store(w.backup, w.before); err != nil {
			return err
		}
	}
	return store(w.path, w.after)
}

func (l *Ledger) save(b book) error {
	data, err := json.MarshalIndent(b, "", " ")
	if err != nil {
		return err
	}
	return atomicfile.Write(l.file(), data, 0o600)
}
