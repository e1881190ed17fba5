package proc

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// A capture collects one output stream, keeping its head and its tail.
type capture struct {
	r, w   *os.File
	copied chan struct{}

	half       int
	head, tail []byte
	dropped    int
}

func newCapture(limit int) (*capture, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	c := &capture{r: r, w: w, half: (limit + 1) / 2, copied: make(chan struct{})}
	go func() {
		_, _ = c.ReadFrom(r) // ends at the deadline that finish sets
		close(c.copied)
	}()
	return c, nil
}

func (c *capture) ReadFrom(r io.Reader) (total int64, err error) {
	buf := make([]byte, min(c.half, 16<<10))
	for err == nil {
		var n int
		n, err = r.Read(buf)
		total += int64(n)
		inHead := min(n, c.half-len(c.head))
		c.head = append(c.head, buf[:inHead]...)
		c.tail = append(c.tail, buf[inHead:n]...)
		if extra := len(c.tail) - c.half; extra > 0 {
			c.tail = c.tail[extra:]
			c.dropped += extra
		}
	}
	return total, err
}

// finish returns what the process wrote before it exited. It does not wait for
// the end of the pipe, which a background child may hold for hours.
func (c *capture) finish() []byte {
	c.w.Close()
	_ = c.r.SetReadDeadline(time.Now()) // pipes support deadlines
	<-c.copied
	_ = c.r.SetReadDeadline(time.Time{})
	_, _ = c.ReadFrom(io.LimitReader(c.r, int64(unread(c.r))))
	go func() {
		// Closing at once would kill such a child with SIGPIPE.
		_, _ = io.Copy(io.Discard, c.r)
		c.r.Close()
	}()
	if c.dropped > 0 {
		c.head = fmt.Appendf(c.head, "\n[%d bytes left out]\n", c.dropped)
	}
	return append(c.head, c.tail...)
}

func unread(pipe *os.File) (n int) {
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { n, _ = unix.IoctlGetInt(int(fd), unix.TIOCINQ) })
	}
	return n
}
