// Package toolstest gives tests a toolbox with a real gate, config and database.
package toolstest

import (
	"context"
	"encoding/json"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/gate"
	"otomo/internal/gate/activity"
	"otomo/internal/gate/paths"
	"otomo/internal/gate/undo"
	"otomo/internal/store"
	"otomo/internal/sys/xdg"
	"otomo/internal/testenv"
	"otomo/internal/tools"
)

// Key is the provider key that a Bench's toolbox knows as Otomo's own.
const Key = "our-own-provider-key"

// A Bench is an empty toolbox in a home of its own.
type Bench struct {
	*testenv.Bin
	Box  *tools.Box
	DB   *store.DB
	Log  *activity.Log
	Own  xdg.Dirs
	User *User
	// Caller makes the calls, from the home folder.
	Caller *gate.Caller
	// Locked is the state of the screen.
	Locked atomic.Bool

	t testing.TB
}

// New returns a Bench whose user cannot be reached until given an answer.
func New(t testing.TB) *Bench {
	t.Helper()
	b := &Bench{Bin: testenv.NewBin(t), User: &User{}, t: t}
	b.Own = b.Dirs()
	cfg, err := config.Open(b.Own.ConfigFile())
	testenv.Must(t, err)
	b.DB, err = store.Open(t.Context(), b.Own.Database())
	testenv.Must(t, err)
	t.Cleanup(func() { b.DB.Close() })
	b.Log = activity.New(b.Own.State, func() config.Log { return cfg.Current().Log })
	guard := paths.NewGuard(b.Own)
	b.Box = tools.NewBox(tools.Deps{
		Config:  cfg,
		Gate:    gate.New(cfg, b.DB, b.Log, guard, func(context.Context) bool { return b.Locked.Load() }),
		Guard:   guard,
		Journal: undo.NewJournal(b.DB),
		Runner:  b.Runner(),
		Keys:    func() []string { return []string{Key} },
	})
	b.NextTurn()
	return b
}

// NextTurn starts a new turn of the same conversation.
func (b *Bench) NextTurn() {
	b.Caller = &gate.Caller{Name: "assistant", Conversation: "chat", Turn: store.NewID(), Dir: b.Home, Approver: b.User}
}

// Configure replaces config.toml.
func (b *Bench) Configure(source string) {
	b.t.Helper()
	testenv.Must(b.t, os.WriteFile(b.Own.ConfigFile(), []byte(source+"\n"), 0o600))
}

// A Reply is a [tools.Reply] with its JSON decoded.
type Reply struct {
	*tools.Reply
	Fields map[string]any
}

// Call calls a tool, with JSON text or a value to encode.
func (b *Bench) Call(name string, args any) Reply {
	b.t.Helper()
	raw, isText := args.(string)
	if !isText {
		encoded, err := json.Marshal(args)
		testenv.Must(b.t, err)
		raw = string(encoded)
	}
	r := Reply{Reply: b.Box.Call(b.t.Context(), b.Caller, name, json.RawMessage(raw), nil)}
	testenv.Must(b.t, json.Unmarshal(r.JSON, &r.Fields))
	return r
}

// OK is Call for a call that must succeed.
func (b *Bench) OK(name string, args any) Reply {
	b.t.Helper()
	r := b.Call(name, args)
	if r.Problem != "" {
		b.t.Fatalf("%s %v failed: %s", name, args, r.JSON)
	}
	return r
}

// Undo undoes the latest turn as the user, from the caller's folder.
func (b *Bench) Undo() Reply {
	b.t.Helper()
	agent := b.Caller
	defer func() { b.Caller = agent }()
	b.Caller = &gate.Caller{Name: "user", Picked: true, Dir: agent.Dir}
	return b.Call("undo", "{}")
}

// A User answers cards.
type User struct {
	// Answer is given to every card. While it is empty the user is unreachable.
	Answer api.Choice
	// Meanwhile, if set, runs while a card is open.
	Meanwhile func()

	mu    sync.Mutex
	cards []api.Card
}

// Approve implements [gate.Approver].
func (u *User) Approve(_ context.Context, card api.Card) (api.Choice, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.cards = append(u.cards, card)
	if u.Meanwhile != nil {
		u.Meanwhile()
	}
	if u.Answer == "" {
		return "", gate.ErrUnreachable
	}
	return u.Answer, nil
}

// Cards returns the cards raised since it was last called.
func (u *User) Cards() []api.Card {
	u.mu.Lock()
	defer u.mu.Unlock()
	cards := u.cards
	u.cards = nil
	return cards
}
