package speech

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"otomo/internal/sys/proc"
)

// A resident is a program that takes long to load, so it stays. It speaks each line
// of its input into a new WAV file, in the folder that is its last argument.
type resident struct {
	child *proc.Child
	dir   string
	// closed is an inotify file that tells when a file in dir is finished.
	closed *os.File
}

// resident starts argv at once, and again for the sentence after a failure.
func (e Env) resident(life context.Context, argv ...string) Say {
	var mu sync.Mutex
	r, _ := e.startResident(life, argv) // the first sentence tries again, and tells
	exchange := func(sentence string) (sound Sound, err error) {
		mu.Lock()
		defer mu.Unlock()
		if r == nil {
			if r, err = e.startResident(life, argv); err != nil {
				return Sound{}, err
			}
		}
		if sound, err = r.say(sentence); err != nil {
			r.child.Stop()
			r = nil
		}
		return sound, err
	}
	return func(ctx context.Context, sentence string) (Sound, error) {
		// An exchange always runs to its end, or its sound would pass for the next sentence's.
		var sound Sound
		done := make(chan error, 1)
		go func() {
			var err error
			sound, err = exchange(sentence)
			done <- err
		}()
		select {
		case err := <-done:
			return sound, err
		case <-ctx.Done():
			return Sound{}, ctx.Err()
		}
	}
}

func (e Env) startResident(life context.Context, argv []string) (_ *resident, err error) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil, fmt.Errorf("cannot watch for %s's sound: %w", argv[0], err)
	}
	r := &resident{closed: os.NewFile(uintptr(fd), "inotify")}
	release := func() {
		r.closed.Close()
		os.RemoveAll(r.dir)
	}
	if r.dir, err = os.MkdirTemp(e.Scratch, ""); err == nil {
		_, err = unix.InotifyAddWatch(fd, r.dir, unix.IN_CLOSE_WRITE)
	}
	if err == nil {
		r.child, err = e.Runner.Start(life, proc.Cmd{Argv: append(slices.Clone(argv), r.dir), Dir: r.dir, Env: []string{"PYTHONUTF8=1"}})
	}
	if err != nil {
		release()
		return nil, err
	}
	go func() {
		_, _ = io.Copy(io.Discard, r.child.Stdout) // ends with the child
		<-r.child.Done()
		r.child.Stop()
		release()
	}()
	return r, nil
}

func (r *resident) say(sentence string) (Sound, error) {
	_ = r.closed.SetReadDeadline(time.Now().Add(timeout)) // fails only when closed, as the read then does
	_, _ = fmt.Fprintln(r.child.Stdin, sentence)          // likewise
	_, err := r.closed.Read(make([]byte, unix.SizeofInotifyEvent+unix.NAME_MAX+1))
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return Sound{}, fmt.Errorf("the speech engine made no sound within %v", timeout)
	}
	files, _ := os.ReadDir(r.dir) // gone if the child is
	if err != nil || len(files) == 0 {
		r.child.Stdin.Close()
		return Sound{}, cmp.Or(r.child.Wait(), errors.New("the speech engine ended"))
	}
	path := filepath.Join(r.dir, files[0].Name())
	defer os.Remove(path)
	return load(path)
}
