package api

import (
	"fmt"
	"strings"
	"time"

	"otomo/internal/sys/text"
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
