package panel

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"otomo/internal/api"
	"otomo/internal/store"
	"otomo/internal/sys/text"
)

// The names are a file format.
const (
	conversationKey = "conversation"
	actionsKey      = "quick_actions"
	welcomeKey      = "welcome"
)

// The limits on quick actions, the last two in characters.
const (
	maxActions = 5
	maxLabel   = 40
	maxPrompt  = 4000
)

// State is the little that the panel keeps between runs.
type State struct {
	db *store.DB
}

// NewState returns the State in db.
func NewState(db *store.DB) *State { return &State{db} }

// get leaves value as it is if nothing was saved.
func (s *State) get(ctx context.Context, key string, value any) error {
	var saved []byte
	err := s.db.QueryRowContext(ctx, `SELECT value FROM panel_state WHERE key = ?`, key).Scan(&saved)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	return json.Unmarshal(saved, value)
}

func (s *State) set(ctx context.Context, key string, value any) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *sql.Tx) error {
		_, err := tx.Exec(`REPLACE INTO panel_state VALUES (?, ?)`, key, string(encoded))
		return err
	})
}

// Conversation returns the id of the conversation that the panel shows, or "".
func (s *State) Conversation(ctx context.Context) (id string) {
	_ = s.get(ctx, conversationKey, &id) // one that cannot be read is none
	return id
}

// QuickActions returns the user's, or until they change them a few to start with.
func (s *State) QuickActions(ctx context.Context) ([]api.QuickAction, error) {
	actions := []api.QuickAction{
		{Label: "Explain my screen", Prompt: "Look at my screen and explain what I am looking at."},
		{Label: "Summarise the clipboard", Prompt: "Summarise the text on my clipboard."},
		{Label: "Check my system", Prompt: "Check disk space, memory and the busiest processes, and tell me if anything needs attention."},
	}
	err := s.get(ctx, actionsKey, &actions)
	return actions, err
}

// SetQuickActions replaces the list. One with no label is named after its prompt.
func (s *State) SetQuickActions(ctx context.Context, actions []api.QuickAction) error {
	if len(actions) > maxActions {
		return fmt.Errorf("there is room for %d quick actions; remove one first", maxActions)
	}
	clean := []api.QuickAction{}
	for _, a := range actions {
		a.Label, a.Prompt = text.Line(a.Label, maxLabel+1), strings.TrimSpace(text.Clean(a.Prompt))
		switch {
		case a.Prompt == "":
			return errors.New("a quick action needs a question to ask")
		case utf8.RuneCountInString(a.Prompt) > maxPrompt:
			return fmt.Errorf("a quick action's question may have %d characters at most", maxPrompt)
		case utf8.RuneCountInString(a.Label) > maxLabel:
			return fmt.Errorf("a quick action's name may have %d characters at most", maxLabel)
		case a.Label == "":
			a.Label = text.Line(a.Prompt, maxLabel)
		}
		clean = append(clean, a)
	}
	return s.set(ctx, actionsKey, clean)
}

// A Welcome is how far the first run has come.
type Welcome int

// The stages. Hotkeys are offered between the first answer and the user's reply to that.
const (
	Unanswered Welcome = iota
	Answered
	Welcomed
)

// Welcome returns the stage.
func (s *State) Welcome(ctx context.Context) (stage Welcome, err error) {
	err = s.get(ctx, welcomeKey, &stage)
	return stage, err
}

// Advance moves the first run on to a stage, and never back.
func (s *State) Advance(ctx context.Context, to Welcome) error {
	if stage, err := s.Welcome(ctx); err != nil || stage >= to {
		return err
	}
	return s.set(ctx, welcomeKey, to)
}
