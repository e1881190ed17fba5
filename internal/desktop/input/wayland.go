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

	"otomo/internal/sys/xdg"
)

const waylandTimeout = 15 * time.Second

// The objects of a connection. Wayland has a client number them in order.
const (
	displayID = 1 + iota
	registryID
	listedID
	managerID
	pointerID
	deliveredID
)

// A wire is just enough of a Wayland connection to bind one global and send it requests.
type wire struct {
	conn   net.Conn
	reader *bufio.Reader
	queued []byte
}

func dialWayland(ctx context.Context, getenv func(string) string) (*wire, error) {
	socket := getenv("WAYLAND_DISPLAY")
	if socket == "" {
		return nil, errors.New("this needs a Wayland desktop, and WAYLAND_DISPLAY is not set")
	} else if !filepath.IsAbs(socket) {
		socket = filepath.Join(xdg.LoginDir(getenv), socket)
	}
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return nil, fmt.Errorf("cannot reach the compositor: %w", err)
	}
	_ = conn.SetDeadline(time.Now().Add(waylandTimeout)) // sockets support deadlines
	return &wire{conn: conn, reader: bufio.NewReader(conn)}, nil
}

// request queues a message.
func (w *wire) request(object uint32, opcode uint16, words ...uint32) {
	size := uint32(8 + 4*len(words))
	for _, word := range append([]uint32{object, size<<16 | uint32(opcode)}, words...) {
		w.queued = binary.NativeEndian.AppendUint32(w.queued, word)
	}
}

// roundTrip sends what is queued, and passes on each event until the compositor has dealt with it all.
func (w *wire) roundTrip(callback uint32, each func(object uint32, opcode uint16, body []byte)) error {
	const sync, displayError = 0, 0
	w.request(displayID, sync, callback)
	_, err := w.conn.Write(w.queued)
	for w.queued = nil; err == nil; {
		var head [2]uint32
		if err = binary.Read(w.reader, binary.NativeEndian, &head); err != nil {
			break
		}
		object, opcode, body := head[0], uint16(head[1]), make([]byte, max(int(head[1]>>16)-8, 0))
		switch _, err = io.ReadFull(w.reader, body); {
		case err != nil:
		case object == callback:
			return nil
		case object == displayID && opcode == displayError:
			return fmt.Errorf("refused by the compositor: %s", stringAt(body, 8))
		case each != nil:
			each(object, opcode, body)
		}
	}
	return fmt.Errorf("no answer from the compositor: %w", err)
}

// bind makes managerID the global of a name.
func (w *wire) bind(name string) error {
	const getRegistry, global, bind, version = 1, 0, 0, 1
	var args []uint32
	w.request(displayID, getRegistry, registryID)
	err := w.roundTrip(listedID, func(object uint32, opcode uint16, body []byte) {
		if object != registryID || opcode != global || stringAt(body, 4) != name {
			return
		}
		// The request repeats the event's number and name.
		args = make([]uint32, len(body)/4-1)
		_, _ = binary.Decode(body, binary.NativeEndian, args) // the body is longer
	})
	if err != nil {
		return err
	} else if args == nil {
		return errors.New("the compositor does not offer " + name)
	}
	w.request(registryID, bind, append(args, version, managerID)...)
	return nil
}

// stringAt reads the string whose length is at an offset.
func stringAt(body []byte, offset int) string {
	s, _, _ := strings.Cut(string(body[min(offset+4, len(body)):]), "\x00")
	return s
}
