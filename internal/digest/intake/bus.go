package intake

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"
)

const (
	service       = "org.freedesktop.Notifications"
	handshakeTime = 5 * time.Second
)

var errNoBus = errors.New("there is no session bus; notifications are heard only inside a desktop session")

// dial connects to the first socket of the session bus that answers.
func dial(ctx context.Context, environ []string) (conn net.Conn, err error) {
	var addresses string
	for _, variable := range environ {
		if value, ok := strings.CutPrefix(variable, "DBUS_SESSION_BUS_ADDRESS="); ok {
			addresses = value
		}
	}
	err = errNoBus
	for address := range strings.SplitSeq(addresses, ";") {
		options, local := strings.CutPrefix(address, "unix:")
		for option := range strings.SplitSeq(options, ",") {
			key, value, _ := strings.Cut(option, "=")
			path, bad := url.PathUnescape(value)
			if !local || bad != nil || key != "path" && key != "abstract" {
				continue
			}
			if key == "abstract" {
				path = "@" + path
			}
			if conn, err = new(net.Dialer).DialContext(ctx, "unix", path); err == nil {
				return conn, nil
			}
			err = fmt.Errorf("cannot reach the session bus: %w", err)
		}
	}
	return nil, err
}

// becomeMonitor signs in to the bus, and asks for copies of the notification traffic.
func becomeMonitor(conn net.Conn) (*wire, error) {
	if err := conn.SetDeadline(time.Now().Add(handshakeTime)); err != nil {
		return nil, err
	}
	w := newWire(conn)
	// A monitor that cannot take file descriptors is dropped when a message has
	// some. Plain reads make the kernel close them.
	for i, line := range []string{fmt.Sprintf("\x00AUTH EXTERNAL %x", strconv.Itoa(os.Geteuid())), "NEGOTIATE_UNIX_FD"} {
		if _, err := fmt.Fprint(conn, line, "\r\n"); err != nil {
			return nil, err
		}
		answer, err := w.in.ReadSlice('\n')
		if err != nil {
			return nil, err
		}
		if i == 0 && !bytes.HasPrefix(answer, []byte("OK")) {
			return nil, errors.New("it belongs to another user")
		}
	}
	calls := bytes.NewBufferString("BEGIN\r\n")
	err := errors.Join(
		appendCall(calls, 1, "org.freedesktop.DBus", "Hello"),
		appendCall(calls, 2, "org.freedesktop.DBus.Monitoring", "BecomeMonitor", []string{
			// Callers may address the server's unique name, so no rule names a destination.
			"type='method_call',interface='" + service + "',member='Notify'",
			"type='method_return',sender='" + service + "'",
			"type='signal',interface='" + service + "',member='NotificationClosed'",
			"type='signal',sender='org.freedesktop.DBus',member='NameOwnerChanged',arg0='" + service + "'",
		}, uint32(0)))
	if err == nil {
		_, err = calls.WriteTo(conn)
	}
	for err == nil {
		var h header
		switch h, err = w.next(); {
		case h.kind == errorReply:
			err = errors.New(w.string(maxHint))
		case h.kind == methodReturn && h.replySerial == "2":
			return w, conn.SetDeadline(time.Time{})
		}
	}
	return nil, err
}

// appendCall encodes a call to the bus itself.
func appendCall(to *bytes.Buffer, serial uint32, iface, member string, args ...any) error {
	call := dbus.Message{Type: dbus.TypeMethodCall, Body: args, Headers: map[dbus.HeaderField]dbus.Variant{
		dbus.FieldDestination: dbus.MakeVariant("org.freedesktop.DBus"),
		dbus.FieldPath:        dbus.MakeVariant(dbus.ObjectPath("/org/freedesktop/DBus")),
		dbus.FieldInterface:   dbus.MakeVariant(iface),
		dbus.FieldMember:      dbus.MakeVariant(member),
	}}
	if len(args) > 0 {
		call.Headers[dbus.FieldSignature] = dbus.MakeVariant(dbus.SignatureOf(args...))
	}
	start := to.Len()
	if err := call.EncodeTo(to, binary.LittleEndian); err != nil {
		return err
	}
	binary.LittleEndian.PutUint32(to.Bytes()[start+8:], serial) // the library keeps this field to itself
	return nil
}
