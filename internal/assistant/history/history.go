// Package history keeps conversations. What a call has written survives a crash.
package history

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"time"

	"otomo/internal/store"
	"otomo/internal/sys/await"
	"otomo/internal/sys/text"
)

// The roles of a message.
const (
	User      = "user"
	Assistant = "assistant"
	Tool      = "tool"
)

// A Message is a question, an answer or a tool's result.
type Message struct {
	ID         int64
	Role       string
	Turn, Text string
	// Summary and Problem describe a tool's step to a person.
	Summary, Problem string
	// Data is JSON for the model's wire format: an answer's calls, a result's call id.
	Data []byte
	// Partial marks an answer that is still streaming, or was cut short.
	Partial bool
	// Time is set on saving, unless given.
	Time time.Time
}

// State is what a conversation carries from one turn to the next.
type State struct {
	Model string `json:"model"`
	// Exposed is set once a tool has returned outside text.
	Exposed bool `json:"exposed,omitempty"`
	// Glimpsed is set once a question has come with the desktop's context.
	Glimpsed bool `json:"glimpsed,omitempty"`
	// Families are the tool families that were loaded.
	Families []string `json:"families,omitempty"`
	// InputTokens and OutputTokens are totals.
	InputTokens  int64 `json:"input_tokens,omitempty"`
	OutputTokens int64 `json:"output_tokens,omitempty"`
}

// A Store holds the conversations.
type Store struct {
	db     *store.DB
	index  *store.Index
	erased await.Signal
}

// New returns the Store in db.
func New(db *store.DB) *Store {
	return &Store{db: db, index: db.Index("message"), erased: await.NewSignal()}
}

// insertMessage adds no row if the conversation is gone.
const insertMessage = `INSERT INTO messages (conversation, role, turn, partial, up_to, created, summary, problem, text, data)
	SELECT id, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10 FROM conversations WHERE id = ?1`

func insert(stmt *sql.Stmt, conversation string, m *Message, upTo int64) error {
	if m.Time.IsZero() {
		m.Time = time.Now()
	}
	result, err := stmt.Exec(conversation, m.Role, m.Turn, m.Partial, upTo, m.Time.UnixMilli(), m.Summary, m.Problem, m.Text, m.Data)
	if err != nil {
		return err
	}
	if n, _ := result.RowsAffected(); n == 0 {
		return missing(conversation)
	}
	m.ID, err = result.LastInsertId()
	return err
}

func missing(id string) error {
	return fmt.Errorf("there is no conversation %.40q; `otomo history` lists them", id)
}

func title(question string) string {
	const length = 80
	return text.Line(text.Cut(question, 20*length), length)
}

// Start saves a new conversation with its first question, and drops the least
// recently used ones past keep. A keep of 0 drops none.
func (s *Store) Start(ctx context.Context, id, model string, question *Message, keep int) error {
	var stmts [3]*sql.Stmt
	for i, query := range [...]string{
		`INSERT INTO conversations (id, title, state, created, used, recency) VALUES (?1, ?2, json_object('model', ?3), ?4, ?4, 0)`,
		insertMessage,
		`DELETE FROM conversations WHERE recency <= (SELECT recency FROM conversations ORDER BY recency DESC LIMIT 1 OFFSET ?)`,
	} {
		var err error
		if stmts[i], err = s.db.Prepared(ctx, query); err != nil {
			return err
		}
	}
	create, add, prune := stmts[0], stmts[1], stmts[2]
	if question.Time.IsZero() {
		question.Time = time.Now()
	}
	var dropped int64
	err := s.db.Write(ctx, func(tx *sql.Tx) error {
		if _, err := tx.Stmt(create).Exec(id, title(question.Text), model, question.Time.UnixMilli()); err != nil {
			return err
		}
		if err := insert(tx.Stmt(add), id, question, 0); err != nil {
			return err
		}
		result, err := tx.Stmt(prune).Exec(store.Limit(keep))
		if err == nil {
			dropped, err = result.RowsAffected()
		}
		return err
	})
	if dropped > 0 {
		s.erased.Raise()
	}
	return err
}

// Append adds a message and sets its ID. It saves even when ctx has ended, so
// that a cancelled turn loses nothing.
func (s *Store) Append(ctx context.Context, conversation string, m *Message) error {
	ctx = context.WithoutCancel(ctx)
	stmt, err := s.db.Prepared(ctx, insertMessage)
	if err != nil {
		return err
	}
	if err := insert(stmt, conversation, m, 0); err != nil {
		return err
	}
	return s.indexAfter(ctx, m)
}

// Update replaces a message's Text, Data and Partial, even when ctx has ended.
// A message that was deleted meanwhile stays deleted.
func (s *Store) Update(ctx context.Context, m *Message) error {
	ctx = context.WithoutCancel(ctx)
	stmt, err := s.db.Prepared(ctx, `UPDATE messages SET text = ?, data = ?, partial = ? WHERE id = ?`)
	if err != nil {
		return err
	}
	if _, err := stmt.Exec(m.Text, m.Data, m.Partial, m.ID); err != nil {
		return err
	}
	return s.indexAfter(ctx, m)
}

// indexAfter catches the index up once an answer is whole, when nobody is
// waiting for a first token.
func (s *Store) indexAfter(ctx context.Context, m *Message) error {
	if m.Role != Assistant || m.Partial {
		return nil
	}
	return s.index.Sync(ctx)
}

// Summarise lets a summary stand in [Store.Context] for the messages up to an
// id, and for any earlier summary. The messages themselves stay.
func (s *Store) Summarise(ctx context.Context, conversation, summary string, upTo int64) error {
	stmt, err := s.db.Prepared(ctx, insertMessage)
	if err != nil {
		return err
	}
	return insert(stmt, conversation, &Message{Role: "summary", Text: summary}, upTo)
}

func (s *Store) messages(ctx context.Context, where string, args ...any) ([]Message, error) {
	return store.All(ctx, s.db, func(m *Message) []any {
		return []any{&m.ID, &m.Role, &m.Turn, &m.Text, &m.Summary, &m.Problem, &m.Data, &m.Partial, store.Time(&m.Time)}
	}, `SELECT id, role, turn, text, summary, problem, data, partial, created FROM messages WHERE `+where+` ORDER BY id`, args...)
}

// Context returns what a model needs to carry on: the latest summary, if there
// is one, and the messages that it does not cover.
func (s *Store) Context(ctx context.Context, conversation string) (summary string, messages []Message, err error) {
	type cover struct {
		text string
		upTo int64
	}
	covers, err := store.All(ctx, s.db, func(c *cover) []any { return []any{&c.text, &c.upTo} },
		`SELECT text, up_to FROM messages WHERE conversation = ? AND role = 'summary' ORDER BY id DESC LIMIT 1`, conversation)
	if err != nil {
		return "", nil, err
	}
	latest := append(covers, cover{})[0]
	all, err := s.messages(ctx, `conversation = ? AND id > ? AND role != 'summary'`, conversation, latest.upTo)
	// A turn that was purged while it ran leaves a result whose call is gone.
	messages = all[:0]
	for _, m := range all {
		if last := len(messages) - 1; m.Role != Tool || last >= 0 && messages[last].Turn == m.Turn {
			messages = append(messages, m)
		}
	}
	return latest.text, messages, err
}

// State returns a conversation's state.
func (s *Store) State(ctx context.Context, conversation string) (State, error) {
	rows, err := store.All(ctx, s.db, func(raw *[]byte) []any { return []any{raw} }, `SELECT state FROM conversations WHERE id = ?`, conversation)
	if err != nil {
		return State{}, err
	} else if len(rows) == 0 {
		return State{}, missing(conversation)
	}
	var state State
	err = json.Unmarshal(rows[0], &state)
	return state, err
}

// SetState replaces a conversation's state, even when ctx has ended.
func (s *Store) SetState(ctx context.Context, conversation string, state State) error {
	raw, err := json.Marshal(state)
	if err != nil {
		return err
	}
	stmt, err := s.db.Prepared(context.WithoutCancel(ctx), `UPDATE conversations SET state = ? WHERE id = ?`)
	if err != nil {
		return err
	}
	_, err = stmt.Exec(string(raw), conversation)
	return err
}
