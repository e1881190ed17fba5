package acp

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/gate/paths"
	"otomo/internal/model"
	"otomo/internal/sys/await"
	"otomo/internal/sys/fspath"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
	"otomo/internal/tools"
)

// maxUnclosed is how many old sessions an agent may hold in memory, before it is started anew.
const maxUnclosed = 8

// A Lender serves some tools over MCP at a loopback address, to whoever has the token, until end is called.
type Lender func(offered func() []*tools.Tool, call func(name string, args json.RawMessage) *tools.Reply) (address, token string, end func(), err error)

// A Pool keeps one process of each harness warm. It is safe for concurrent use.
type Pool struct {
	box  *tools.Box
	dir  string
	lend Lender

	slots map[string]*slot
}

// NewPool returns a Pool that has started nothing. The agents work in dir, which
// is not the user's project: a project's files can give an agent hooks and servers.
func NewPool(box *tools.Box, dir string, lend Lender) *Pool {
	p := &Pool{box: box, dir: dir, lend: lend, slots: map[string]*slot{}}
	for _, name := range config.Harnesses() {
		p.slots[name] = &slot{busy: await.NewMutex(), models: []string{name + "/" + DefaultModel}}
	}
	return p
}

// Dir is the agents' working folder.
func (p *Pool) Dir() string { return p.dir }

// Check says why a harness's model cannot be asked, or returns nil.
func (p *Pool) Check(name string) error {
	harness, id, _ := strings.Cut(name, "/")
	if id == "" {
		return fmt.Errorf("a model is named provider/model, not %q; try %s/%s", name, harness, DefaultModel)
	}
	return harnessNamed(harness).missing(p.box.Runner)
}

// Installed describes the harnesses that are on this machine.
func (p *Pool) Installed() (list []api.Provider) {
	for _, name := range config.Harnesses() {
		if h := harnessNamed(name); h.missing(p.box.Runner) == nil {
			list = append(list, api.Provider{Name: name, Title: h.title, Detail: "Coding agent, with its own sign-in", Way: api.ByHarness})
		}
	}
	return list
}

// Known returns the models of the installed harnesses: of one that has not run, only its default.
func (p *Pool) Known() (models []string) {
	for _, installed := range p.Installed() {
		models = append(models, p.slots[installed.Name].known()...)
	}
	return models
}

// Models returns a harness's models. Only a session tells them, so it opens one.
func (p *Pool) Models(ctx context.Context, name string) ([]string, error) {
	err := p.use(ctx, name, func(string) {}, func(a *agent) error {
		if a.session != "" {
			return nil
		}
		return p.open(ctx, name, a, "", DefaultModel)
	})
	if err != nil {
		return nil, err
	}
	return p.slots[name].known(), nil
}

// Ask runs one turn with harness/model, in the session given if that can be resumed.
// It returns the session that took the prompt, if any did, also with an error.
func (p *Pool) Ask(ctx context.Context, name, session string, l Listener) (took string, usage model.Usage, err error) {
	name, id, _ := strings.Cut(name, "/")
	err = p.use(ctx, name, l.Notice, func(a *agent) (err error) {
		if session == "" || session != a.session {
			if err := p.open(ctx, name, a, session, id); err != nil {
				return err
			}
		}
		took = a.session
		usage, err = a.prompt(ctx, l, took != session, time.Duration(p.box.Config.Current().Assistant.StallTimeoutS)*time.Second)
		return err
	})
	return took, usage, err
}

// Release ends a harness's process once it is idle, and returns the arguments with
// which the agent's own program takes a session over.
func (p *Pool) Release(ctx context.Context, name, session string) ([]string, error) {
	s := p.slots[name]
	if err := s.take(ctx); err != nil {
		return nil, err
	}
	defer s.leave()
	s.stop()
	return harnessNamed(name).resume(session), nil
}

// Close ends every process, once its turn is over.
func (p *Pool) Close() {
	var wg sync.WaitGroup
	for name := range p.slots {
		wg.Go(func() { _, _ = p.Release(context.Background(), name, "") }) // only a context fails it
	}
	wg.Wait()
}

func (p *Pool) use(ctx context.Context, name string, notice func(string), do func(*agent) error) (err error) {
	s, h := p.slots[name], harnessNamed(name)
	if len(s.busy) > 0 {
		notice("Waiting for " + h.title + " to finish another answer")
	}
	if err := s.take(ctx); err != nil {
		return err
	}
	defer s.leave()
	if s.agent != nil && (!s.agent.alive() || s.agent.unclosed >= maxUnclosed) {
		s.stop()
	}
	if s.agent == nil {
		notice("Starting " + h.title)
		s.agent, err = p.start(ctx, name)
	}
	if err == nil {
		err = do(s.agent)
	}
	// One that opened no session may be signed out, and would not notice a sign-in.
	if err != nil && (ctx.Err() == nil || s.agent.session == "") {
		s.stop()
	} else {
		s.coolAfter(p.keepWarm())
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (p *Pool) keepWarm() time.Duration {
	return time.Duration(p.box.Config.Current().Harness.KeepWarmS) * time.Second
}

func (p *Pool) open(ctx context.Context, name string, a *agent, session, model string) error {
	offered, err := a.open(ctx, session, model)
	models := []string{name + "/" + DefaultModel}
	for _, id := range offered.all {
		if id != "" && id != DefaultModel && id == text.Line(id, 200) {
			models = append(models, name+"/"+id)
		}
	}
	if s := p.slots[name]; len(offered.all) > 0 {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.models = models
	}
	return err
}

// start returns an agent that has to be stopped, also with an error.
func (p *Pool) start(ctx context.Context, name string) (*agent, error) {
	h := harnessNamed(name)
	a := &agent{harness: h, dir: p.dir, servers: []object{}, endLoan: func() {}}
	if err := h.missing(p.box.Runner); err != nil {
		return a, err
	} else if err := os.MkdirAll(p.dir, 0o700); err != nil {
		return a, err
	}
	sandbox, err := p.sandbox(ctx, h)
	if err != nil {
		return a, err
	}
	cmd, err := h.command(ctx, p.box.Runner, p.dir)
	if err != nil {
		return a, err
	}
	cmd.Dir, cmd.Sandbox = p.dir, sandbox
	address, token, end, err := p.lend(func() []*tools.Tool { return p.Lent(name) }, a.lend)
	if err != nil {
		return a, fmt.Errorf("lending it tools: %w", err)
	}
	if a.endLoan = end; h.tokenInEnv {
		cmd.Env, token = append(cmd.Env, tokenVariable+"="+token), "${"+tokenVariable+"}"
	}
	a.servers = []object{{"type": "http", "name": serverName, "url": address, "headers": []object{{"name": "Authorization", "value": "Bearer " + token}}}}
	child, err := p.box.Runner.Start(context.WithoutCancel(ctx), cmd)
	if err != nil {
		return a, err
	}
	return a, a.connect(ctx, child)
}

// sandbox closes Otomo's own files to the agent, and makes sudo powerless.
func (p *Pool) sandbox(ctx context.Context, h harness) (*proc.Sandbox, error) {
	if err := p.box.Runner.CheckSandbox(ctx); err != nil && h.readsUnasked {
		return nil, fmt.Errorf("it reads files unasked, so it needs bubblewrap to hide your secrets (`sudo pacman -S bubblewrap`): %w", err)
	} else if err != nil {
		return nil, nil // each command is on a card, and one that names those files is refused
	}
	view := p.box.Guard.Now()
	hidden := view.Own
	if h.readsUnasked {
		own, _ := p.box.Guard.Absolute("/", "~/"+h.ownSecret) // a plain path
		hidden = slices.Concat(hidden, slices.DeleteFunc(slices.Clone(view.Secrets), func(path string) bool { return paths.Follow(path) == paths.Follow(own) }))
	}
	return &proc.Sandbox{Hide: slices.DeleteFunc(slices.Clone(hidden), func(path string) bool { return fspath.Within("/proc", path) })}, nil
}

// Lent returns a harness's tools: those that only read. The web's are left out: a query carries out what was read.
func (p *Pool) Lent(name string) []*tools.Tool {
	if !p.box.Config.Current().Harness.LendTools {
		return nil
	}
	searches := harnessNamed(name).searches
	return slices.DeleteFunc(p.box.Offered(false), func(t *tools.Tool) bool {
		readsFiles := t.Private && t.Family == tools.Core && t.Name != "skill" || t.Family == "documents"
		return t.Hints&tools.ReadOnly == 0 || t.Family == "web" || searches && readsFiles
	})
}
