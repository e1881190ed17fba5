package api

import (
	"fmt"
	"strings"
	"time"

	"otomo/internal/sys/text"
)

// The methods of history.
const (
	ListHistory   Method[Query, []Conversation] = "history.list"
	SearchHistory Method[Query, []Match]        = "history.search"
	ShowHistory   Method[Selection, Transcript] = "history.show"
	DeleteHistory Method[Selection, None]       = "history.delete"
	// ListUsage gives the token use of each conversation in words, by its id.
	ListUsage Method[None, map[string]string] = "history.usage"
)

// A Conversation is a saved conversation, as a list shows it.
type Conversation struct {
	ID string `json:"id"`
	// Title is one clean line, taken from the first question.
	Title     string    `json:"title"`
	Model     string    `json:"model"`
	Questions int       `json:"questions"`
	Created   time.Time `json:"created"`
	Used      time.Time `json:"used"`
	Usage
}

// A Match is a question or answer that a search found.
type Match struct {
	Conversation string `json:"conversation"`
	Title        string `json:"title"`
	Role         string `json:"role"`
	// Snippet is one clean line around the words that matched.
	Snippet string    `json:"snippet"`
	Time    time.Time `json:"time"`
}

// A Transcript is a whole conversation.
type Transcript struct {
	Conversation
	Entries []TranscriptEntry `json:"entries"`
}

// A TranscriptEntry is a question, an answer or a tool's step.
type TranscriptEntry struct {
	// Role is "user", "assistant" or "tool".
	Role string `json:"role"`
	Turn string `json:"turn,omitempty"`
	// Text is a step's summary, or else what was said, without control characters.
	Text string `json:"text"`
	// Attached names what went with a question.
	Attached string `json:"attached,omitempty"`
	// Problem says why a step failed.
	Problem string `json:"problem,omitempty"`
	// Partial marks an answer that was cut short.
	Partial bool      `json:"partial,omitempty"`
	Time    time.Time `json:"time"`
}

// Markdown writes the transcript as a document.
func (t Transcript) Markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "# %s\n\n%s", literal(t.Title), t.Created.Format("2006-01-02 15:04"))
	if t.Model != "" {
		b.WriteString(", " + literal(t.Model))
	}
	b.WriteString("\n")
	previous := "user"
	for _, e := range t.Entries {
		switch {
		case e.Role == "user":
			b.WriteString("\n## You\n")
		case previous == "user":
			b.WriteString("\n## Otomo\n")
		}
		if e.Role != "tool" || previous != "tool" {
			b.WriteString("\n")
		}
		switch {
		case e.Role != "tool":
			b.WriteString(closeFence(strings.Trim(e.Text, "\n")) + "\n")
		case e.Problem != "":
			fmt.Fprintf(&b, "- %s (failed: %s)\n", literal(e.Text), literal(e.Problem))
		default:
			fmt.Fprintf(&b, "- %s\n", literal(e.Text))
		}
		if e.Partial {
			b.WriteString("\n*The answer was cut short.*\n")
		}
		previous = e.Role
	}
	return b.String()
}

// literal keeps a line from being read as Markdown or HTML.
func literal(line string) string {
	var b strings.Builder
	for _, r := range line {
		if strings.ContainsRune("\\`*_[]<>#&~", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}

// closeFence ends a code block that was left open, which would swallow the rest.
func closeFence(markdown string) string {
	open := ""
	for line := range strings.Lines(markdown) {
		switch fence, info := text.Fence(strings.TrimSpace(line)); {
		case open == "" && !strings.Contains(info, "`"):
			open = fence
		case info == "" && strings.HasPrefix(fence, open):
			open = ""
		}
	}
	if open != "" {
		return markdown + "\n" + open
	}
	return markdown
}

// A Selection names conversations by id, or the start of one.
type Selection struct {
	IDs []string `json:"ids,omitempty"`
	All bool     `json:"all,omitempty"`
}

// Usage is what a conversation has taken, as far as its providers have said.
type Usage struct {
	InputTokens  int64 `json:"input_tokens"`
	OutputTokens int64 `json:"output_tokens"`
}

// Words describes the use, or is empty if none is known.
func (u Usage) Words() string {
	if u == (Usage{}) {
		return ""
	}
	return rounded(u.InputTokens) + " tokens in, " + rounded(u.OutputTokens) + " out"
}

func rounded(n int64) string {
	switch {
	case n >= 999_950:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	case n >= 1000:
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	}
	return fmt.Sprint(n)
}
