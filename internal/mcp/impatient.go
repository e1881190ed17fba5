package mcp

import (
	"net"
	"time"
)

// writeTimeout is how long a client may leave a message unread before it is dropped.
const writeTimeout = 30 * time.Second

// An impatient listener drops the clients that have stopped reading. Notices for
// them would pile up, and hold back those for everyone else.
type impatient struct{ net.Listener }

func (l impatient) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return impatientConn{conn}, nil
}

type impatientConn struct{ net.Conn }

func (c impatientConn) Write(p []byte) (int, error) {
	_ = c.SetWriteDeadline(time.Now().Add(writeTimeout)) // the write reports a closed socket
	n, err := c.Conn.Write(p)
	if err != nil {
		c.Close() // half a message may have gone out
	}
	return n, err
}

// CloseWrite lets net/http deliver a refusal to a client that is still sending.
func (c impatientConn) CloseWrite() error {
	return c.Conn.(interface{ CloseWrite() error }).CloseWrite()
}
