package lookup

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"unicode/utf8"

	"otomo/internal/desktop/apps"
	"otomo/internal/gate"
	"otomo/internal/sys/text"
	"otomo/internal/sys/web"
	"otomo/internal/tools"
)

const (
	maxQuestion = 1000
	preamble    = "Search the web to answer this, and cite your sources: "
)

// A site takes a question in the parameter q. An agent may act on it, with the user's account.
type site struct {
	name, address string
	agent         bool
}

func siteNamed(name string) site {
	return map[string]site{
		"duckduckgo": {"DuckDuckGo", "https://duckduckgo.com/", false},
		"google":     {"Google", "https://www.google.com/search", false},
		"chatgpt":    {"ChatGPT", "https://chatgpt.com/", true},
		"claude":     {"Claude", "https://claude.ai/new", true},
		"grok":       {"Grok", "https://grok.com/", true},
	}[strings.ToLower(name)]
}

// forwards reports whether the site would send the browser on to another, as
// DuckDuckGo does for "!bang", "bang!" and a leading backslash.
func (s site) forwards(question string) bool {
	return s == siteNamed("duckduckgo") && (strings.Contains(strings.ReplaceAll(question, "!=", ""), "!") || strings.Contains(" "+question, ` \`))
}

type handoffParams struct {
	Question string `json:"question" desc:"In the user's own words"`
	Site     string `json:"site,omitempty" enum:"duckduckgo,google,chatgpt,claude,grok" desc:"Only if they name one"`
}

func (l *lookup) planHandoff(_ context.Context, c *gate.Caller, p handoffParams) (*tools.Step, error) {
	question := text.Line(p.Question, maxQuestion+1)
	if question == "" || utf8.RuneCountInString(question) > maxQuestion {
		return nil, fmt.Errorf("the question must have from 1 to %d characters", maxQuestion)
	}
	chosen := siteNamed(l.box.Config.Current().Web.Handoff)
	s, prompt := cmp.Or(siteNamed(p.Site), chosen), question
	if s.agent {
		prompt = preamble + question
	}
	address := s.address + "?q=" + url.QueryEscape(prompt)
	u, err := web.ParseURL(address)
	if err != nil {
		return nil, fmt.Errorf("shorten the question: %w", err)
	}
	action := gate.Action{
		Effect: gate.Reversible, Summary: "Ask " + s.name + " in the browser", Target: s.name, Args: []string{question},
		Detail: prompt + "\n\n" + address, Spellings: []string{"web_handoff " + s.name},
		Query: &gate.Query{Text: question, Service: s.name, Obeys: s.agent},
	}
	// Only the site that the user chose or named is theirs to trust with what a model has read.
	if s != chosen && !strings.Contains(strings.ToLower(c.Said), strings.ToLower(s.name)) || s.forwards(question) && !strings.Contains(c.Said, question) {
		action.Opens = u
	}
	return &tools.Step{Action: action, Run: func(ctx context.Context) (*tools.Result, error) {
		reply := map[string]any{"opened": s.name, "note": "the answer is in the browser, and you have not read it"}
		// These sites do not always fill the question in.
		if s.agent && l.copy(ctx, c, prompt) {
			reply["clipboard"] = "holds the question, to paste if the page opens empty"
		}
		err := apps.Browse(l.box.Runner, address)
		if err != nil && (reply["clipboard"] != nil || l.copy(ctx, c, prompt)) {
			err = fmt.Errorf("the browser did not open, so the question is on the clipboard: %w", err)
		}
		return &tools.Result{Data: reply}, err
	}}, nil
}

// copy goes through the clipboard's own tool, so that it is judged, logged and can be undone.
func (l *lookup) copy(ctx context.Context, c *gate.Caller, s string) bool {
	args, _ := json.Marshal(map[string]string{"text": s}) // of a string
	return l.box.Call(ctx, c, "omarchy_clipboard_write", args, nil).Problem == ""
}
