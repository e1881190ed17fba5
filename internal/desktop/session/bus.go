package session

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"
)

const busTimeout = 5 * time.Second

// Bus returns the shared connection to the session bus, and makes a new one if
// it was lost. It never starts a bus. The caller must not close it.
func (s *Session) Bus() (_ *dbus.Conn, err error) {
	address := parse(s.Environ())[busAddress]
	s.busMu.Lock()
	defer s.busMu.Unlock()
	if s.bus == nil || !s.bus.Connected() || s.address != address {
		s.closeBus()
		s.address = address
		s.bus, err = dial("session", address)
	}
	return s.bus, err
}

// DialBus returns a connection of the caller's own to the session bus.
func (s *Session) DialBus() (*dbus.Conn, error) {
	return dial("session", parse(s.Environ())[busAddress])
}

// DialSystemBus returns a connection of the caller's own to the system bus.
func (s *Session) DialSystemBus() (*dbus.Conn, error) {
	return dial("system", cmp.Or(s.base["DBUS_SYSTEM_BUS_ADDRESS"], "unix:path=/run/dbus/system_bus_socket"))
}

func dial(kind, address string) (*dbus.Conn, error) {
	if !strings.HasPrefix(address, "unix:") {
		return nil, fmt.Errorf("there is no %s bus; log in to the desktop", kind)
	}
	conn, err := dbus.Dial(address)
	if err == nil {
		// The handshake has no deadline of its own.
		defer time.AfterFunc(busTimeout, func() { conn.Close() }).Stop()
		if err = conn.Auth(nil); err == nil {
			err = conn.Hello()
		}
		if err == nil {
			return conn, nil
		}
		conn.Close()
	}
	return nil, fmt.Errorf("cannot reach the %s bus: %w", kind, err)
}

// Close closes the shared connection, if one was made.
func (s *Session) Close() {
	s.busMu.Lock()
	defer s.busMu.Unlock()
	s.closeBus()
}

func (s *Session) closeBus() {
	if s.bus != nil {
		s.bus.Close()
		s.bus = nil
	}
}
