package panel

import (
	"slices"
	"strings"

	"otomo/internal/api"
	"otomo/internal/panel/markdown"
	"otomo/internal/sys/text"
)

const (
	// maxShownQuestion keeps a pasted document from burying its answer.
	maxShownQuestion = 1500
	maxGist          = 140
)

// A row remembers when it last changed, so that a panel is sent only what is new to it.
type row struct {
	api.ChatRow
	revision int
	step     string // the id of the call
	undoable bool
	whole    string // what a copy gives, where the row shows less
}

// A sheet is a chat's rows. It is not safe for concurrent use.
type sheet struct {
	rows     []row
	revision int

	// stream is the text under way, whose unsettled blocks start at the row open.
	stream *markdown.Stream
	open   int
	// answer is the Markdown of the turn under way.
	answer strings.Builder
}

func (s *sheet) clear() { *s = sheet{revision: s.revision + 1} }

func (s *sheet) put(i int, r row) {
	if i == len(s.rows) {
		s.rows = append(s.rows, row{})
	}
	if r.Index, r.revision = i, s.rows[i].revision; r != s.rows[i] {
		s.revision++
		r.revision = s.revision
		s.rows[i] = r
	}
}

func (s *sheet) add(r row) {
	s.flush()
	s.stream = nil
	s.put(len(s.rows), r)
}

func block(kind api.RowKind, words, label string) row {
	return row{ChatRow: api.ChatRow{Block: api.Block{Kind: kind, Text: words, Label: label}}}
}

func (s *sheet) question(asked, attached string) {
	r := block(api.QuestionRow, text.Cut(text.Clean(asked), maxShownQuestion), attached)
	r.whole = asked
	s.add(r)
}

func (s *sheet) write(piece string) {
	if s.stream == nil {
		if s.stream, s.open = new(markdown.Stream), len(s.rows); s.answer.Len() > 0 {
			s.answer.WriteString("\n\n")
		}
	}
	s.stream.Write(piece)
	s.answer.WriteString(piece)
}

// flush lays out the text so far. It waits for a reader, so a closed panel costs little.
func (s *sheet) flush() {
	if s.stream == nil {
		return
	}
	settled, open := s.stream.Take()
	next := s.open
	for _, b := range slices.Concat(settled, open) {
		s.put(next, row{ChatRow: api.ChatRow{Block: b}})
		next++
	}
	s.rows, s.open = s.rows[:next], s.open+len(settled)
}

// step adds a step, or brings up to date the one that is running.
func (s *sheet) step(turn string, step api.Step, ended bool) {
	r := block(api.StepRow, step.Summary, step.Problem)
	r.Turn, r.Command, r.step, r.undoable = turn, step.RunYourself, step.ID, step.Undoable
	switch {
	case !ended:
		r.State = api.StepRunning
	case step.Refused:
		// The rest of a refusal speaks to the model.
		r.State, r.Label = api.StepRefused, refusal(step)
	case step.Problem != "":
		r.State = api.StepFailed
	default:
		r.State = api.StepDone
	}
	for i, old := range slices.Backward(s.rows) {
		if old.Kind != api.StepRow {
			break
		} else if old.State == api.StepRunning && old.step == step.ID {
			s.put(i, r)
			return
		}
	}
	s.add(r)
}

func refusal(step api.Step) string {
	if step.RunYourself != "" {
		return "this needs root, so it is yours to run"
	}
	if strings.HasPrefix(step.Problem, "the user declined") {
		return "you declined"
	}
	return strings.TrimSuffix(step.Problem, ": "+step.Summary)
}

func (s *sheet) fail(problem string) {
	problem = text.Clean(problem)
	r := block(api.ErrorRow, text.Line(problem, maxGist), text.Cut(problem, 8<<10))
	r.whole = problem
	s.add(r)
}

// end closes a turn. Only the last one can be asked again.
func (s *sheet) end(turn, note string, canRetry bool) {
	r := block(api.EndRow, note, "")
	r.Turn, r.whole, r.CanCopy, r.CanRetry = turn, s.answer.String(), s.answer.Len() > 0, canRetry
	s.answer.Reset()
	s.add(r)
}

func (s *sheet) forbidRetry() {
	if last := len(s.rows) - 1; last >= 0 {
		r := s.rows[last]
		r.CanRetry = false
		s.put(last, r)
	}
}

// markUndo follows the journal, which a terminal may have changed too.
func (s *sheet) markUndo(turns []api.UndoTurn) {
	for i, r := range s.rows {
		if r.Kind == api.EndRow {
			r.CanUndo = slices.ContainsFunc(turns, func(t api.UndoTurn) bool { return t.ID == r.Turn })
			s.put(i, r)
		}
	}
}

func (s *sheet) markUndone(turn string) {
	for i, r := range s.rows {
		switch {
		case r.Turn != turn:
		case r.Kind == api.EndRow:
			r.Text = "Undone"
		case r.undoable:
			r.State = api.StepUndone
		}
		s.put(i, r)
	}
}

// replay lays out a saved conversation.
func (s *sheet) replay(entries []api.TranscriptEntry) {
	for i, e := range entries {
		switch e.Role {
		case "user":
			s.forbidRetry()
			s.question(e.Text, e.Attached)
		case "tool":
			step := api.Step{Summary: e.Text, Problem: e.Problem}
			step.Refused = refusal(step) != e.Problem
			s.step(e.Turn, step, true)
		default:
			s.write(e.Text)
		}
		if i+1 < len(entries) && entries[i+1].Role != "user" {
			continue
		}
		note := ""
		if e.Partial || e.Role == "user" {
			note = "Cut short"
		}
		s.end(e.Turn, note, true)
	}
}

func (s *sheet) since(revision int) []api.ChatRow {
	s.flush()
	changed := []api.ChatRow{}
	for _, r := range s.rows {
		if r.revision > revision {
			changed = append(changed, r.ChatRow)
		}
	}
	return changed
}

// copyOf returns the text that a row stands for.
func (s *sheet) copyOf(i int) string {
	switch r := s.rows[i]; r.Kind {
	case api.CodeRow:
		parts := []string{r.Text}
		for i++; i < len(s.rows) && s.rows[i].Continues; i++ {
			parts = append(parts, s.rows[i].Text)
		}
		return strings.Join(parts, "\n")
	case api.StepRow:
		return r.Command
	default:
		return text.Clean(r.whole)
	}
}
