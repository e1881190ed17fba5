package live

import (
	"context"
	"slices"
	"strings"
	"time"

	"otomo/internal/api"
)

const (
	// lineGap is the pause, on the session's own clock, that ends a speaker's line.
	lineGap = time.Second
	// settleTime is how long after its last fragment the user's line is taken as whole.
	settleTime = lineGap + 200*time.Millisecond
)

// A line is what one speaker said without a long pause.
type line struct {
	speaker, text string
	// end is on the session's clock.
	end time.Duration
	// delegation is set if the line is a request for the agent.
	delegation string
}

// A transcript joins fragments into lines. The two speakers may overlap.
type transcript struct {
	// user and own are the lines that may still grow.
	user, own *line
	// recent holds the latest exchange, which may yet turn out to be a request.
	recent []*line
	// retelling is set while the model's words need no saving: they are a set
	// phrase, or they fill a wait, or they retell an answer that history has.
	retelling bool
	// heard is when the user's last fragment came, and weighed whether Obey has seen its line.
	heard   time.Time
	weighed bool
}

// extend adds a fragment to a speaker's line, or starts another.
func (c *call) extend(current **line, speaker string, e event) (isNew bool) {
	isNew = *current == nil || time.Duration(e.StartMS)*time.Millisecond-(*current).end >= lineGap
	if isNew {
		*current = &line{speaker: speaker}
	}
	(*current).text += e.Delta
	(*current).end = time.Duration(e.EndMS) * time.Millisecond
	c.session.Caption(speaker, e.Delta, isNew)
	return isNew
}

func (c *call) hear(e event) {
	c.heard, c.weighed, c.take = time.Now(), false, nil
	c.wake()
	if !c.extend(&c.user, api.UserSpeaks, e) {
		return
	}
	if slices.ContainsFunc(c.recent, isOwn) {
		c.backlog, c.recent = append(c.backlog, c.recent...), nil
	}
	c.recent, c.retelling = append(c.recent, c.user), false
	c.desktopChanged.Raise()
}

func (c *call) speak(e event) {
	if c.take != nil {
		c.take.Text += e.Delta
	}
	if c.extend(&c.own, api.AssistantSpeaks, e) && !c.retelling {
		c.recent = append(c.recent, c.own)
	}
}

func isOwn(l *line) bool { return l.speaker == api.AssistantSpeaks }

// settleLine lets a whole line such as "forget that" act at once, with no model.
func (c *call) settleLine() {
	if c.user != nil && !c.weighed && time.Since(c.heard) >= settleTime {
		c.obey()
	}
}

func (c *call) obey() bool {
	if c.user == nil || c.weighed {
		return false
	}
	if c.weighed = true; !c.session.Obey(strings.TrimSpace(c.user.text)) {
		return false
	}
	if i := slices.Index(c.recent, c.user); i >= 0 {
		c.recent = c.recent[:i]
	}
	c.pending, c.retelling = "", true
	c.enter(leaving)
	if c.owesFarewell = c.own == nil || c.own.end <= c.user.end; !c.owesFarewell {
		c.stirred = c.heard // its reply may be over already
	}
	return true
}

// takeRequest returns what the user has said in the latest exchange. What the
// model said in it only filled the wait, and is dropped.
func (c *call) takeRequest() string {
	var words []string
	for _, l := range slices.DeleteFunc(c.recent, isOwn) {
		words = append(words, strings.TrimSpace(l.text))
	}
	c.recent, c.user, c.retelling = nil, nil, true
	return strings.TrimSpace(strings.Join(words, " "))
}

func (c *call) save(ctx context.Context, l *line) {
	if said := strings.TrimSpace(l.text); said != "" && !c.forgot {
		if err := c.session.Record(ctx, l.speaker, said); err != nil {
			c.session.Notify("Cannot save the transcript: " + err.Error())
		}
	}
}

// saveRest saves the lines that are left at the end, with the requests that never ran.
func (c *call) saveRest(ctx context.Context) {
	// The user may have closed the conversation right after "forget that".
	c.obey()
	for _, l := range append(c.backlog, c.recent...) {
		c.save(ctx, l)
	}
}
