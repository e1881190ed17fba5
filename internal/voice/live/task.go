package live

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"otomo/internal/api"
	"otomo/internal/sys/text"
)

const (
	// A delegation holds no words and may overtake the transcript. So it waits until
	// that has rested, but not for ever: longer if no words have come lately.
	transcriptRest = 250 * time.Millisecond
	transcriptWait = 750 * time.Millisecond
	firstWordsWait = 2 * time.Second

	// maxCommand is in bytes. A command may hold 500 tokens, and no token is shorter than a byte.
	maxCommand = 480
	// maxSpoken is how many such pieces of an answer are spoken: about a minute and a half.
	maxSpoken = 3
)

// tasks runs the model's delegations through the agent, one at a time.
type tasks struct {
	// seen holds every delegation's id, and pending the one that waits for its words.
	seen         []string
	pending      string
	pendingSince time.Time
	// backlog is the finished lines in order. They wait while a task runs, since
	// history must keep a turn's messages together.
	backlog []*line
	// running is the delegation under way, whose result comes on results.
	running string
	results chan result
	// progress is what the model was last told of it.
	progress string
	// answered is the last delegation that was answered, and answer its words until they are shown.
	answered, answer string
	// forgot is set once the agent has erased something, which unsaved lines may repeat.
	forgot bool
}

type result struct {
	api.Answer
	err error
}

func (r result) words() string {
	answer := strings.TrimSpace(r.Text)
	switch {
	case r.err != nil:
		return "That failed: " + r.err.Error()
	case r.Error != "":
		// The failure comes first, where no cut can lose it.
		return strings.TrimSpace("That did not finish: " + r.Error + "\n" + answer)
	case answer != "":
		return answer
	}
	var steps []string
	for _, step := range r.Steps {
		if step.Problem == "" {
			steps = append(steps, "Done: "+step.Summary+".")
		} else {
			steps = append(steps, "Failed: "+step.Summary+" ("+step.Problem+").")
		}
	}
	return strings.Join(steps, " ")
}

func (c *call) accept(e event) {
	id := e.Delegation.ID
	if id == "" || e.Delegation.Target != "client" || slices.Contains(c.seen, id) {
		return
	}
	// Of two that come together, the later one gets the words and the answer.
	c.seen, c.pending, c.pendingSince, c.take = append(c.seen, id), id, time.Now(), nil
	c.wake()
}

func (c *call) settleRequest() {
	waited := time.Since(c.pendingSince)
	rested := waited >= transcriptRest && time.Since(c.heard) >= transcriptRest
	hasWords := c.user != nil && c.pendingSince.Sub(c.heard) < lineGap
	ready := hasWords && (rested || waited >= transcriptWait) || waited >= firstWordsWait
	if c.pending == "" || !ready || c.obey() {
		return
	}
	switch request := c.takeRequest(); {
	case request != "":
		c.backlog = append(c.backlog, &line{speaker: api.UserSpeaks, text: request, delegation: c.pending})
		if c.running != "" {
			c.link.inform(c.pending, "This request will start when the one before it has finished.")
		}
	case c.running != "":
		c.link.inform(c.pending, "The backend is already working on that.")
	default:
		c.link.report(c.pending, "unheard-"+c.pending, "I did not catch a new request. Please say it again.")
	}
	c.pending = ""
}

// work saves the backlog up to the next request, and starts that.
func (c *call) work(ctx context.Context) {
	for c.running == "" && len(c.backlog) > 0 && !c.forgot {
		next := c.backlog[0]
		if c.backlog = c.backlog[1:]; next.delegation == "" {
			c.save(ctx, next)
			continue
		}
		results := make(chan result, 1)
		c.running, c.results, c.progress = next.delegation, results, ""
		go func() {
			answer, err := c.session.Ask(ctx, next.text, nil)
			results <- result{answer, err}
		}()
	}
}

func (c *call) tellProgress(state api.VoiceState) {
	progress := text.Line(state.Activity, 100)
	if state.Phase == api.VoiceApproval {
		progress = "I need your approval. Please answer the card on the screen."
	}
	if c.running == "" || progress == "" || progress == c.progress {
		return
	}
	if c.progress = progress; state.Phase == api.VoiceApproval {
		c.retelling = true
		c.link.report(c.running, "card-"+c.running, progress)
	} else {
		c.link.inform(c.running, "Still working, at this step: "+progress)
	}
}

// collect ends the running task, and returns what there is to say of it.
func (c *call) collect(r result) string {
	c.answered, c.running, c.results = c.running, "", nil
	c.forgot = c.forgot || slices.ContainsFunc(r.Steps, func(s api.Step) bool { return s.Tool == "forget" && s.Problem == "" })
	return r.words()
}

// finish hands a result to the model. Tool results never go there, only the answer.
func (c *call) finish(r result) {
	c.answer, c.retelling = c.collect(r), true
	parts := pieces(c.answer, maxCommand)
	if len(parts) > maxSpoken {
		parts = append(parts[:maxSpoken], "The answer goes on. All of it is in Otomo's history.")
	}
	for _, part := range parts {
		c.link.report(c.answered, "answer-"+c.answered, part)
	}
	c.desktopChanged.Raise()
	// The model still knows what was forgotten, and would say it again.
	if c.forgot || c.stage == leaving {
		c.enter(leaving)
	} else {
		c.wake()
	}
}

// showUnspoken shows the answer in writing if the command that carried it was rejected.
func (c *call) showUnspoken(command string) {
	if command == "answer-"+c.answered && c.answer != "" {
		c.session.Caption(api.AssistantSpeaks, c.answer, true)
		c.answer = ""
	}
}

// outlive lets a task finish after the connection has ended, since only Stop
// cancels one. It adds the answer, which nobody will speak, to the cause.
func (c *call) outlive(cause error) error {
	if c.running == "" {
		return cause
	}
	if cause != nil {
		c.session.Notify("GPT-Live is no longer connected; finishing the task")
	}
	if answer := c.collect(<-c.results); cause != nil {
		return fmt.Errorf("%w. The last answer: %s", cause, answer)
	}
	return nil
}

// pieces cuts s into parts of at most limit bytes: after a sentence, else after a
// word, else between two characters.
func pieces(s string, limit int) (parts []string) {
	for len(s) > limit {
		end := limit
		for end > limit-utf8.UTFMax && !utf8.RuneStart(s[end]) {
			end--
		}
		for _, mark := range []string{"\n", ". ", "。", "? ", "! ", " "} {
			if i := strings.LastIndex(s[:end], mark); i >= limit/2 {
				end = i + len(mark)
				break
			}
		}
		parts, s = append(parts, s[:end]), s[end:]
	}
	if s != "" {
		parts = append(parts, s)
	}
	return parts
}
