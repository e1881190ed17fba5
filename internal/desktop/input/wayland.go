package input

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"otomo/internal/sys/xdg"
)

const (
	waylandTimeout = 30 * time.Second
	displayID      = 1
	registryID     = 2
)

// A wire is just enough of a Wayland connection to bind globals and send them requests.
type wire struct {
	conn   *net.UnixConn
	reader *bufio.Reader
	lastID uint32
	// globals holds the start of each global's announcement, by its interface.
	globals map[string][]uint32
	// millis is the time of the last event. Apps tell a double click by comparing it with a real mouse's.
	millis uint32

	queued, files []byte
}

// send makes the requests that queue adds in one write. The compositor then gets each release
// with its press, so however busy it is, no key repeats and nothing stays held down.
func (d *Devices) send(ctx context.Context, queue func(*wire) error) error {
	socket := d.getenv("WAYLAND_DISPLAY")
	if socket == "" {
		return errors.New("this needs a Wayland desktop, and WAYLAND_DISPLAY is not set")
	} else if !filepath.IsAbs(socket) {
		socket = filepath.Join(xdg.LoginDir(d.getenv), socket)
	}
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return fmt.Errorf("cannot reach the compositor: %w", err)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	_ = conn.SetDeadline(time.Now().Add(waylandTimeout)) // sockets support deadlines

	const getRegistry = 1
	w := &wire{conn: conn.(*net.UnixConn), reader: bufio.NewReader(conn), lastID: displayID, globals: map[string][]uint32{}}
	w.request(displayID, getRegistry, w.newID())
	if err := w.roundTrip(); err != nil {
		return err
	}
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // Linux has this clock
	w.millis = uint32(time.Duration(now.Nano()).Milliseconds())
	if err := queue(w); err != nil {
		return err
	}
	return w.roundTrip()
}

func (w *wire) newID() uint32 {
	w.lastID++
	return w.lastID
}

func (w *wire) request(object uint32, opcode uint16, words ...uint32) {
	size := uint32(8 + 4*len(words))
	for _, word := range append([]uint32{object, size<<16 | uint32(opcode)}, words...) {
		w.queued = binary.NativeEndian.AppendUint32(w.queued, word)
	}
}

// event queues a request that starts with a time.
func (w *wire) event(object uint32, opcode uint16, words ...uint32) {
	w.millis++
	w.request(object, opcode, append([]uint32{w.millis}, words...)...)
}

// roundTrip sends what is queued, and returns once the compositor has dealt with it.
func (w *wire) roundTrip() error {
	const sync, displayError, global = 0, 0, 0
	callback := w.newID()
	w.request(displayID, sync, callback)
	_, _, err := w.conn.WriteMsgUnix(w.queued, w.files, nil)
	for w.queued, w.files = nil, nil; err == nil; {
		var head [2]uint32
		if err = binary.Read(w.reader, binary.NativeEndian, &head); err != nil {
			break
		}
		object, opcode, body := head[0], uint16(head[1]), make([]byte, max(int(head[1]>>16)-8, 4))
		switch _, err = io.ReadFull(w.reader, body[:max(int(head[1]>>16)-8, 0)]); {
		case err != nil:
		case object == callback:
			return nil
		case object == displayID && opcode == displayError:
			return fmt.Errorf("refused by the compositor: %s", stringAt(body, 8))
		case object == registryID && opcode == global:
			words := make([]uint32, len(body)/4-1)
			_, _ = binary.Decode(body, binary.NativeEndian, words) // the body is longer
			w.globals[stringAt(body, 4)] = words
		}
	}
	return fmt.Errorf("no answer from the compositor: %w", err)
}

func (w *wire) bind(name string) (id uint32, _ error) {
	const bind, version = 0, 1
	announced, offered := w.globals[name]
	if !offered {
		return 0, errors.New("the compositor does not offer " + name)
	}
	id = w.newID()
	w.request(registryID, bind, append(announced, version, id)...)
	return id, nil
}

// device makes a virtual device on the seat.
func (w *wire) device(manager string) (id uint32, _ error) {
	const create = 0
	seat, seatErr := w.bind("wl_seat")
	maker, err := w.bind(manager)
	id = w.newID()
	w.request(maker, create, seat, id)
	return id, errors.Join(seatErr, err)
}

// stringAt reads the string whose length is at an offset.
func stringAt(body []byte, offset int) string {
	s, _, _ := strings.Cut(string(body[min(offset+4, len(body)):]), "\x00")
	return s
}
