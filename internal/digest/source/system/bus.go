package system

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"
)

const (
	properties  = "org.freedesktop.DBus.Properties"
	callTimeout = 10 * time.Second
)

// A service is a program on a bus.
type service struct {
	dial        dialer
	name, title string
}

// A caller calls a method of a service's object, and stores the results.
type caller func(path dbus.ObjectPath, method string, args []any, results ...any) error

func (s service) caller(ctx context.Context, conn *dbus.Conn) caller {
	return func(path dbus.ObjectPath, method string, args []any, results ...any) error {
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		err := conn.Object(s.name, path).CallWithContext(ctx, method, 0, args...).Store(results...)
		refusal, _ := errors.AsType[dbus.Error](err)
		switch name := strings.TrimPrefix(refusal.Name, "org.freedesktop.DBus.Error."); {
		case name == "ServiceUnknown" || name == "NameHasNoOwner" || strings.HasPrefix(name, "Spawn."):
			return fmt.Errorf("%s is not running", s.title)
		case name == "NoReply" || errors.Is(err, context.DeadlineExceeded):
			return fmt.Errorf("%s did not answer", s.title)
		case err != nil && !conn.Connected():
			return s.lost()
		}
		return err
	}
}

func (s service) lost() error { return errors.New("lost the bus that " + s.title + " is on") }

// ask makes some calls on a connection of their own.
func (s service) ask(ctx context.Context, calls func(caller) error) error {
	conn, err := s.dial()
	if err != nil {
		return err
	}
	defer conn.Close()
	return calls(s.caller(ctx, conn))
}

// get stores properties of one interface through pointers, by their names.
func (call caller) get(path dbus.ObjectPath, iface string, into map[string]any) error {
	for name, pointer := range into {
		if err := call(path, properties+".Get", []any{iface, name}, pointer); err != nil {
			return err
		}
	}
	return nil
}

// A subscription says which changes of a service's properties are news.
type subscription struct {
	interfaces []string
	matters    filter
	// begin, if set, asks the service to send signals. It is asked again when it restarts.
	begin func(caller) error
}

// A filter picks among the changes of objects.
type filter func(path dbus.ObjectPath, changes map[string]dbus.Variant) bool

// anyOf matches a change to any of some properties.
func anyOf(names ...string) filter {
	return func(_ dbus.ObjectPath, changes map[string]dbus.Variant) bool {
		for _, name := range names {
			if _, ok := changes[name]; ok {
				return true
			}
		}
		return false
	}
}

// watch calls changed as a source's Watch does.
func (s service) watch(ctx context.Context, sub subscription, changed func()) error {
	conn, err := s.dial()
	if err != nil {
		return err
	}
	defer conn.Close()
	signals := make(chan *dbus.Signal, 64)
	conn.Signal(signals)
	err = conn.AddMatchSignalContext(ctx, dbus.WithMatchSender("org.freedesktop.DBus"), dbus.WithMatchMember("NameOwnerChanged"), dbus.WithMatchArg(0, s.name))
	for _, iface := range sub.interfaces {
		err = errors.Join(err, conn.AddMatchSignalContext(ctx, dbus.WithMatchSender(s.name), dbus.WithMatchInterface(properties), dbus.WithMatchArg(0, iface)))
	}
	if err != nil {
		return err
	}
	start := func() {
		if sub.begin != nil {
			_ = sub.begin(s.caller(ctx, conn)) // the sync that follows says what is wrong
		}
		changed()
	}
	start()
	for {
		select {
		case signal, open := <-signals:
			switch {
			case !open:
				return s.lost()
			case signal.Name == "org.freedesktop.DBus.NameOwnerChanged":
				start()
			case len(signal.Body) > 1:
				if changes, ok := signal.Body[1].(map[string]dbus.Variant); ok && sub.matters(signal.Path, changes) {
					changed()
				}
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
