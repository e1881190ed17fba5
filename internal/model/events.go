package model

import (
	"bufio"
	"bytes"
	"io"
)

const maxEventLine = 32 << 20

// An event is one server-sent event.
type event struct {
	name string
	data []byte
}

// An eventReader reads server-sent events, also after a byte order mark, and
// with no blank line after the last one.
type eventReader struct {
	lines *bufio.Scanner
	event event
}

func newEventReader(r io.Reader) *eventReader {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxEventLine)
	return &eventReader{lines: lines}
}

// next reads the next event that has data, and reports whether there was one.
func (r *eventReader) next() bool {
	r.event = event{}
	for r.lines.Scan() {
		line := bytes.TrimPrefix(r.lines.Bytes(), []byte(byteOrderMark))
		field, value, _ := bytes.Cut(line, []byte(":"))
		switch value = bytes.TrimPrefix(value, []byte(" ")); {
		case len(line) == 0 && r.event.data != nil:
			return true
		case len(line) == 0:
			r.event.name = ""
		case string(field) == "event":
			r.event.name = string(value)
		case string(field) == "data":
			r.event.data = append(append(r.event.data, value...), '\n')
		}
	}
	return r.event.data != nil && r.lines.Err() == nil
}
