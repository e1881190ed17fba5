package acp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"otomo/internal/sys/text"
)

// DefaultModel stands for whichever model the agent itself is set to.
const DefaultModel = "default"

// open makes a session the agent's current one: the one named if it can, or else a new one.
func (a *agent) open(ctx context.Context, session, model string) (offered choice, err error) {
	if a.session != "" {
		a.leave(ctx)
	}
	params := object{"cwd": a.dir, "mcpServers": a.servers}
	if a.meta != nil {
		params["_meta"] = a.meta
	}
	opened, resumed := a.reopen(ctx, session, params)
	if !resumed {
		if opened, err = a.setUp(ctx, "session/new", params); err != nil {
			return offered, err
		}
		if session = opened.Get("sessionId").Str; !usableID(session) {
			return offered, errors.New("it gave the session no usable id")
		}
	}
	if _, err := a.setUp(ctx, "session/set_mode", object{"sessionId": session, "modeId": a.mode}); err != nil {
		return offered, fmt.Errorf("it did not take the mode in which it asks first: %w", err)
	}
	offered = choiceOf(opened)
	if err = a.choose(ctx, session, model, offered); err == nil {
		a.session, a.opened = session, append(a.opened, session)
	}
	return offered, err
}

// usableID reports whether a session's id can later stand as an argument, and as a file's name.
func usableID(id string) bool {
	return id != "" && id[0] != '-' && id[0] != '.' && id == text.Line(id, 200) && !strings.ContainsAny(id, `/\*?[`)
}

func (a *agent) leave(ctx context.Context) {
	a.unclosed++
	if a.can.Get("sessionCapabilities.close").Exists() {
		if _, err := a.setUp(ctx, "session/close", object{"sessionId": a.session}); err == nil {
			a.unclosed--
		}
	}
	a.session = ""
}

// reopen prefers to resume, which unlike loading does not replay the conversation.
func (a *agent) reopen(ctx context.Context, session string, params object) (gjson.Result, bool) {
	method := "session/resume"
	if !a.can.Get("sessionCapabilities.resume").Exists() {
		method = "session/load"
	}
	if session == "" || method == "session/load" && !a.can.Get("loadSession").Bool() {
		return gjson.Result{}, false
	}
	params["sessionId"] = session
	defer delete(params, "sessionId")
	opened, err := a.setUp(ctx, method, params)
	return opened, err == nil
}

// choose sets the model, and never settles for another.
func (a *agent) choose(ctx context.Context, session, model string, offered choice) error {
	switch {
	case model == DefaultModel || model == offered.current:
		return nil
	case !slices.Contains(offered.all, model):
		return fmt.Errorf("it offers no model %q; `otomo models` with its name lists them", text.Line(model, 200))
	case offered.option == "":
		_, err := a.setUp(ctx, "session/set_model", object{"sessionId": session, "modelId": model})
		return err
	}
	now, err := a.setUp(ctx, "session/set_config_option", object{"sessionId": session, "configId": offered.option, "value": model})
	if took := choiceOf(now).current; err == nil && took != model {
		err = fmt.Errorf("it took the model %q for %q", text.Line(took, 200), model)
	}
	return err
}
