package intake

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"strconv"
)

// A monitor reads the bus's wire format itself. The D-Bus library holds each
// message whole, pictures included, and drops messages when its reader lags.

// The message types and header fields of the D-Bus specification.
const (
	methodCall   = 1
	methodReturn = 2
	errorReply   = 3
	signal       = 4

	fieldMember      = 3
	fieldReplySerial = 5
	fieldDestination = 6
	fieldSender      = 7
	fieldSignature   = 8
)

const (
	maxText  = 16 << 10 // bytes read of a summary or body; the rest is skipped
	maxHint  = 512      // the same for every other string
	maxHints = 32
	maxDepth = 64 // of containers, as the specification has it
)

// A header is the start of a message.
type header struct {
	kind                                                byte
	serial                                              uint32
	member, replySerial, destination, sender, signature string
}

// A wire reads messages from a stream. After an error, every read gives zero.
type wire struct {
	in       *bufio.Reader
	order    binary.ByteOrder
	pos, end int // within the current message
	err      error
}

// next skips what is left of the current message, and reads the next one's header.
func (w *wire) next() (header, error) {
	w.skip(w.end - w.pos)
	w.pos, w.end = 0, 16
	start := w.take(4)
	w.order = binary.ByteOrder(binary.LittleEndian)
	if start[0] == 'B' {
		w.order = binary.BigEndian
	}
	h := header{kind: start[1]}
	bodySize := int(w.uint32())
	h.serial = w.uint32()
	fieldsEnd := 16 + int(w.uint32())
	w.end = (fieldsEnd+7)&^7 + bodySize
	for w.pos < fieldsEnd && w.err == nil {
		w.align(8)
		field := w.take(1)[0]
		switch value := w.value(w.signature(), 0); field {
		case fieldMember:
			h.member = value
		case fieldReplySerial:
			h.replySerial = value
		case fieldDestination:
			h.destination = value
		case fieldSender:
			h.sender = value
		case fieldSignature:
			h.signature = value
		}
	}
	w.align(8)
	return h, w.err
}

// notify reads the arguments of Notify.
func (w *wire) notify() (n Notification, replaces uint32) {
	n.App, replaces, n.Icon = w.string(maxHint), w.uint32(), w.string(maxHint)
	n.Summary, n.Body = w.string(maxText), w.string(maxText)
	w.value("as", 0)
	size := int(w.uint32())
	w.align(8)
	n.Hints = map[string]string{}
	for end := w.pos + size; w.pos < end && w.err == nil; {
		w.align(8)
		name := w.string(maxHint)
		if value := w.value("v", 0); value != "" && len(n.Hints) < maxHints {
			n.Hints[name] = value
		}
	}
	return n, replaces
}

// value reads values of the given types. It returns a lone string, number or
// boolean as text, and skips containers.
func (w *wire) value(types string, depth int) (text string) {
	if depth > maxDepth {
		w.err = errMalformed
	}
	for i := 0; i < len(types) && w.err == nil; i++ {
		w.align(alignment(types[i]))
		switch types[i] {
		case 's', 'o':
			text = w.string(maxHint)
		case 'g':
			text = w.signature()
		case 'v':
			text = w.value(w.signature(), depth+1)
		case 'b':
			text = strconv.FormatBool(w.uint32() != 0)
		case 'y':
			text = strconv.Itoa(int(w.take(1)[0]))
		case 'n', 'q':
			text = strconv.Itoa(int(w.order.Uint16(w.take(2))))
		case 'i', 'u', 'h':
			text = strconv.FormatUint(uint64(w.uint32()), 10)
		case 'x', 't', 'd':
			text = strconv.FormatUint(w.order.Uint64(w.take(8)), 10)
		case 'a':
			size := int(w.uint32())
			if i+1 < len(types) {
				w.align(alignment(types[i+1]))
			}
			w.skip(size)
			text, i = "", endOfType(types, i)
		default:
			text = ""
		}
	}
	return text
}

// endOfType returns the index of the last letter of the type that starts at i.
func endOfType(types string, i int) int {
	for open := 0; i < len(types); i++ {
		switch types[i] {
		case 'a':
			continue
		case '(', '{':
			open++
		case ')', '}':
			open--
		}
		if open == 0 {
			break
		}
	}
	return i
}

func alignment(code byte) int {
	switch code {
	case 'n', 'q':
		return 2
	case 'b', 'i', 'u', 'h', 's', 'o', 'a':
		return 4
	case 'x', 't', 'd', '(', '{':
		return 8
	}
	return 1
}

var errMalformed = errors.New("the session bus sent a malformed message")

func (w *wire) uint32() uint32 {
	w.align(4)
	return w.order.Uint32(w.take(4))
}

func (w *wire) string(most int) string {
	size := int(w.uint32())
	s := string(w.take(min(size, most)))
	w.skip(size - len(s) + 1)
	return s
}

func (w *wire) signature() string {
	s := string(w.take(int(w.take(1)[0])))
	w.skip(1)
	return s
}

func (w *wire) align(n int) { w.skip(-w.pos & (n - 1)) }

// take returns the next n bytes, which are valid until the next read.
func (w *wire) take(n int) []byte {
	if w.within(n) {
		var b []byte
		if b, w.err = w.in.Peek(n); w.err == nil {
			w.skip(n)
			return b
		}
	}
	return make([]byte, n)
}

func (w *wire) skip(n int) {
	if w.within(n) {
		_, w.err = w.in.Discard(n)
		w.pos += n
	}
}

func (w *wire) within(n int) bool {
	if w.err == nil && w.pos+n > w.end {
		w.err = errMalformed
	}
	return w.err == nil
}

func newWire(r io.Reader) *wire { return &wire{in: bufio.NewReaderSize(r, 2*maxText)} }
