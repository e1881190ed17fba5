package system

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"otomo/internal/api"
	"otomo/internal/desktop/herdr"
	"otomo/internal/digest/intake"
	"otomo/internal/digest/source"
	"otomo/internal/sys/text"
)

// A spell is the time that an agent spends in one state.
type spell struct {
	State string
	Began int64
}

func (m Machine) herdr() source.Source {
	return source.Source{
		Name: "herdr", Title: "Herdr agents", Description: "Coding agents that wait for you, or have finished.",
		Permissions: []string{"Runs `herdr agent list`, for each agent's name, title, folder and state. It reads no terminal.", "Listens on Herdr's socket for changes of state."},
		Categories:  []api.SourceCategory{source.Category("blocked", "Waiting for you", ""), source.Category("done", "Finished", "")},
		// A question that is answered at once is no news.
		Every: 10 * time.Minute, Settle: 5 * time.Second, Watch: herdr.New(m.Runner).Watch, Read: m.readAgents,
	}
}

func (m Machine) readAgents(ctx context.Context, q source.Query) (r source.Reading, _ error) {
	agents, err := herdr.New(m.Runner).Agents(ctx)
	if r.Status = text.Count(len(agents), "agent"); errors.Is(err, herdr.ErrNotRunning) {
		r.Status = "Herdr is not running"
	} else if err != nil {
		return r, err
	}
	before, spells, standing := source.Resume[map[string]spell](q), map[string]spell{}, map[string]bool{}
	for _, a := range agents {
		if a.Status != herdr.Blocked && a.Status != herdr.Done {
			continue
		}
		s := before[a.Pane]
		state := fmt.Sprint(a.Status, " ", a.Changes)
		news := s.State != state
		if news {
			s = spell{state, q.Now.UnixMilli()}
		}
		id := fmt.Sprint(a.Pane, ":", a.Status, ":", s.Began)
		if spells[a.Pane], standing[id] = s, true; news {
			r.Items = append(r.Items, agentItem(a, id, q.Now))
		}
	}
	r.Cursor, r.Gone = spells, func(id string) bool { return !standing[id] }
	return r, nil
}

func agentItem(a herdr.Agent, id string, now time.Time) source.Item {
	who := cmp.Or(a.Name, a.Kind, "An agent")
	if a.Dir != "" {
		who += " in " + filepath.Base(a.Dir)
	}
	it := item(string(a.Status), id, now, intake.Completion, who+" has finished", a.Title)
	if it.Kind = intake.Agent; a.Status == herdr.Blocked {
		it.Intent, it.Title = intake.Request, who+" is waiting for you"
	}
	return it
}
