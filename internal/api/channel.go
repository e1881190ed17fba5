package api

import (
	"bufio"
	"bytes"
	"io"
	"net"
)

// maxMessage is above the largest image, in base64.
const maxMessage = 32 << 20

// A Channel frames messages as lines, for jrpc2.
type Channel struct {
	conn  net.Conn
	lines *bufio.Scanner
}

// NewChannel returns a Channel on conn.
func NewChannel(conn net.Conn) *Channel {
	lines := bufio.NewScanner(conn)
	lines.Buffer(nil, maxMessage)
	return &Channel{conn: conn, lines: lines}
}

// Send writes one message.
func (c *Channel) Send(message []byte) error {
	_, err := c.conn.Write(append(message, '\n'))
	return err
}

// Recv reads one message.
func (c *Channel) Recv() ([]byte, error) {
	if c.lines.Scan() {
		return bytes.Clone(c.lines.Bytes()), nil
	}
	if err := c.lines.Err(); err != nil {
		return nil, err
	}
	return nil, io.EOF
}

// Close closes the connection.
func (c *Channel) Close() error { return c.conn.Close() }
