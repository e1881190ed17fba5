package keys

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"
)

// The Secret Service API: https://specifications.freedesktop.org/secret-service/
const (
	busName     = "org.freedesktop.secrets"
	servicePath = "/org/freedesktop/secrets"
	secretAPI   = "org.freedesktop.Secret."
	// noObject stands for a prompt that is not needed, or a missing collection.
	noObject dbus.ObjectPath = "/"

	callTimeout   = 5 * time.Second
	promptTimeout = time.Minute
)

var (
	errNoKeyring = errors.New("there is no keyring")
	errNoBus     = fmt.Errorf("%w, because there is no session bus", errNoKeyring)
	errLocked    = errors.New("the keyring is locked; unlock it and try again")
)

// A keyring is a session with the Secret Service.
type keyring struct {
	conn    *dbus.Conn
	session dbus.ObjectPath
}

type secret struct {
	Session     dbus.ObjectPath
	Parameters  []byte
	Value       []byte
	ContentType string
}

// openKeyring does not encrypt the session: a program that can watch the
// user's bus can as well ask the service.
func openKeyring(ctx context.Context, conn *dbus.Conn) (*keyring, error) {
	k := &keyring{conn: conn}
	var output dbus.Variant
	err := k.call(ctx, servicePath, "Service.OpenSession", []any{"plain", dbus.MakeVariant("")}, &output, &k.session)
	if refusal, ok := errors.AsType[dbus.Error](err); ok {
		kind := strings.TrimPrefix(refusal.Name, "org.freedesktop.DBus.Error.")
		if kind == "ServiceUnknown" || kind == "NameHasNoOwner" || strings.HasPrefix(kind, "Spawn.") {
			return nil, errNoKeyring
		}
	}
	return k, err
}

func (k *keyring) close() { k.tell(k.session, "Session.Close") }

func (k *keyring) call(ctx context.Context, path dbus.ObjectPath, method string, args []any, results ...any) error {
	limited, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	err := k.conn.Object(busName, path).CallWithContext(limited, secretAPI+method, 0, args...).Store(results...)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil:
		return fmt.Errorf("the keyring did not answer within %s; restart it and try again", callTimeout)
	}
	return fmt.Errorf("the keyring failed: %w", err)
}

// tell calls a method whose outcome changes nothing for us.
func (k *keyring) tell(path dbus.ObjectPath, method string) {
	k.conn.Object(busName, path).Go(secretAPI+method, dbus.FlagNoReplyExpected|dbus.FlagNoAutoStart, nil)
}

func attributes(name string) map[string]string {
	return map[string]string{"application": "otomo", "name": name}
}

// find returns the items that have some attributes, unlocked.
func (k *keyring) find(ctx context.Context, having map[string]string) ([]dbus.ObjectPath, error) {
	var open, locked []dbus.ObjectPath
	if err := k.call(ctx, servicePath, "Service.SearchItems", []any{having}, &open, &locked); err != nil || len(locked) == 0 {
		return open, err
	}
	return append(open, locked...), k.unlock(ctx, locked...)
}

func (k *keyring) get(ctx context.Context, name string) (string, error) {
	items, err := k.find(ctx, attributes(name))
	if err != nil || len(items) == 0 {
		return "", err
	}
	var s secret
	err = k.call(ctx, items[0], "Item.GetSecret", []any{k.session}, &s)
	return strings.TrimSpace(string(s.Value)), err
}

// set treats a service without a default collection as no keyring.
func (k *keyring) set(ctx context.Context, name, key string) error {
	var collection, item, prompt dbus.ObjectPath
	if err := k.call(ctx, servicePath, "Service.ReadAlias", []any{"default"}, &collection); err != nil {
		return err
	}
	if collection == noObject {
		return errNoKeyring
	}
	if err := k.unlock(ctx, collection); err != nil {
		return err
	}
	value := secret{Session: k.session, Value: []byte(key), ContentType: "text/plain"}
	// An item may lie in a collection that was the default once.
	items, err := k.find(ctx, attributes(name))
	for _, item := range items {
		if err == nil {
			err = k.call(ctx, item, "Item.SetSecret", []any{value})
		}
	}
	if err != nil || len(items) > 0 {
		return err
	}
	properties := map[string]dbus.Variant{
		secretAPI + "Item.Label":      dbus.MakeVariant("Otomo: " + name),
		secretAPI + "Item.Attributes": dbus.MakeVariant(attributes(name)),
	}
	if err := k.call(ctx, collection, "Collection.CreateItem", []any{properties, value, true}, &item, &prompt); err != nil {
		return err
	}
	return k.await(ctx, prompt)
}

func (k *keyring) delete(ctx context.Context, having map[string]string) error {
	items, err := k.find(ctx, having)
	if err != nil {
		return err
	}
	for _, item := range items {
		var prompt dbus.ObjectPath
		if err := k.call(ctx, item, "Item.Delete", nil, &prompt); err != nil {
			return err
		}
		if err := k.await(ctx, prompt); err != nil {
			return err
		}
	}
	return nil
}

func (k *keyring) unlock(ctx context.Context, objects ...dbus.ObjectPath) error {
	var unlocked []dbus.ObjectPath
	var prompt dbus.ObjectPath
	if err := k.call(ctx, servicePath, "Service.Unlock", []any{objects}, &unlocked, &prompt); err != nil {
		return err
	}
	return k.await(ctx, prompt)
}

// await shows a prompt and waits for the user. It takes the prompt down again
// if they do not answer.
func (k *keyring) await(ctx context.Context, prompt dbus.ObjectPath) error {
	if prompt == noObject {
		return nil
	}
	match := []dbus.MatchOption{dbus.WithMatchObjectPath(prompt), dbus.WithMatchInterface(secretAPI + "Prompt")}
	if err := k.conn.AddMatchSignalContext(ctx, match...); err != nil {
		return err
	}
	defer func() { _ = k.conn.RemoveMatchSignal(match...) }()
	signals := make(chan *dbus.Signal, 16)
	k.conn.Signal(signals)
	defer k.conn.RemoveSignal(signals)

	if err := k.call(ctx, prompt, "Prompt.Prompt", []any{""}); err != nil {
		k.tell(prompt, "Prompt.Dismiss")
		return err
	}
	timeout := time.After(promptTimeout)
	for {
		select {
		case signal, open := <-signals:
			if !open {
				return errors.New("the session bus closed while the keyring was asking")
			}
			if signal.Path != prompt || signal.Name != secretAPI+"Prompt.Completed" || len(signal.Body) == 0 {
				continue
			}
			if dismissed, _ := signal.Body[0].(bool); dismissed {
				return errLocked
			}
			return nil
		case <-timeout:
			k.tell(prompt, "Prompt.Dismiss")
			return errLocked
		case <-ctx.Done():
			k.tell(prompt, "Prompt.Dismiss")
			return ctx.Err()
		}
	}
}
