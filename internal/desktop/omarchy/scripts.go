package omarchy

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// scripts tells whether any of Omarchy's scripts has changed. Looking at each
// costs more than a search, so that is done only once inotify has something to say.
type scripts struct {
	dir    string
	files  []string // the folder itself, which shows additions, then the scripts
	stamps []stamp
	events *os.File // nil where inotify cannot be had
}

// A stamp changes whenever a file does.
type stamp struct {
	inode   uint64
	size    int64
	changed unix.Timespec
}

// note records the scripts in dir as they are now.
func (s *scripts) note(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	files, folders := []string{"."}, []string{dir}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), "omarchy") {
			continue
		}
		if files = append(files, entry.Name()); entry.Type() != fs.ModeSymlink {
			continue
		}
		if target, err := filepath.EvalSymlinks(filepath.Join(dir, entry.Name())); err == nil {
			folders = append(folders, filepath.Dir(target))
		}
	}
	s.events.Close()
	*s = scripts{dir: dir, files: files, events: listen(slices.Compact(folders))}
	s.stamps = stampsOf(dir, files)
	return nil
}

func (s *scripts) unchanged(dir string) bool {
	// With nothing heard, the folder and the router still show a link that now leads to another tree.
	n := len(s.files)
	if s.quiet() {
		n = min(n, 2)
	}
	return dir == s.dir && len(s.stamps) >= n && slices.Equal(s.stamps[:n], stampsOf(dir, s.files[:n]))
}

// quiet takes the waiting events, and reports that there were none.
func (s *scripts) quiet() bool {
	raw, err := s.events.SyscallConn()
	if err != nil {
		return false
	}
	quiet := true
	err = raw.Control(func(fd uintptr) {
		var buf [4096]byte
		for n, _ := unix.Read(int(fd), buf[:]); n > 0; n, _ = unix.Read(int(fd), buf[:]) {
			quiet = false
		}
	})
	return quiet && err == nil
}

func listen(folders []string) *os.File {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil
	}
	const changes = unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_MOVE_SELF
	for _, folder := range folders {
		if _, err := unix.InotifyAddWatch(fd, folder, changes); err != nil {
			unix.Close(fd)
			return nil
		}
	}
	return os.NewFile(uintptr(fd), "inotify")
}

func stampsOf(dir string, files []string) []stamp {
	fd, err := unix.Open(dir, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(fd)
	stamps := make([]stamp, len(files))
	for i, name := range files {
		var st unix.Stat_t
		if unix.Fstatat(fd, name, &st, 0) == nil {
			stamps[i] = stamp{st.Ino, st.Size, st.Ctim}
		}
	}
	return stamps
}
