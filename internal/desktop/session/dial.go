package session

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/godbus/dbus/v5"
)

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
		return nil, errors.New("there is no " + kind + " bus")
	}
	conn, err := connect(address)
	if err != nil {
		return nil, fmt.Errorf("cannot reach the %s bus: %w", kind, err)
	}
	return conn, nil
}
