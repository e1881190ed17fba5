package daemon

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"otomo/internal/sys/xdg"
)

// handoverTime is how long another daemon may hold the lock without serving,
// as it does while it starts or exits.
const handoverTime = 10 * time.Second

// AwaitExit returns once no daemon holds the lock, so that its files are closed.
func AwaitExit(ctx context.Context, dirs xdg.Dirs) error {
	f, err := os.Open(lockFile(dirs))
	if err != nil {
		return err
	}
	defer f.Close()
	for syscall.Flock(int(f.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) != nil {
		if ctx.Err() != nil {
			return errors.New("the daemon has not stopped; see " + dirs.DaemonLog())
		}
		time.Sleep(2 * time.Millisecond)
	}
	return nil
}

func lockFile(dirs xdg.Dirs) string { return filepath.Join(dirs.Runtime, "daemon.lock") }

// lock makes this the only daemon. The kernel frees the lock however we end.
func lock(ctx context.Context, dirs xdg.Dirs) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, handoverTime)
	defer cancel()
	f, err := os.OpenFile(lockFile(dirs), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	for {
		if err = syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
			return func() { f.Close() }, nil
		}
		if conn, dialErr := net.Dial("unix", dirs.Socket()); dialErr == nil {
			conn.Close()
			err = errors.New("a daemon is already serving; `otomo stop` ends it")
		} else if ctx.Err() != nil {
			err = fmt.Errorf("another daemon holds %s, and is not serving", f.Name())
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			f.Close()
			return nil, err
		}
		time.Sleep(2 * time.Millisecond)
	}
}
