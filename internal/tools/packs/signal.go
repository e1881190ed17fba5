package packs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"

	"github.com/tidwall/gjson"

	"otomo/internal/api"
	"otomo/internal/config"
	"otomo/internal/gate"
	"otomo/internal/sys/text"
	"otomo/internal/sys/web"
	"otomo/internal/tools"
)

const (
	maxSignalRecipients = 10
	groupPrefix         = "group."
)

// A bridge is a signal-cli-rest-api on this machine. The config has checked that.
type bridge struct{ origin, number string }

type signal struct{ config *config.File }

func addSignal(box *tools.Box) *Pack {
	s := signal{box.Config}
	p := &Pack{
		ID: "messages", Title: "Messages", About: "Send Signal messages", Family: "signal",
		Hint: "run signal-cli-rest-api on this machine, link it to your phone, and set packs.signal_url and packs.signal_number",
		Settings: []api.Row{
			{Key: "packs.signal_url", Label: "Bridge", Help: "Such as http://127.0.0.1:8080"},
			{Key: "packs.signal_number", Label: "Your number", Help: "With its country code"},
		},
		on: func(c config.Packs) bool { return c.Messages }, probe: s.probe,
		present: func(c config.Packs) error {
			if c.SignalURL == "" || c.SignalNumber == "" {
				return errors.New("no bridge and number are set")
			}
			return nil
		},
	}
	tools.Add(box, p.tool("contacts", tools.ReadOnly, "Find Signal contacts and groups by name."), s.planContacts)
	tools.Add(box, p.tool("send", tools.OpenWorld, "Send a Signal message."), s.planSend)
	return p
}

func (s signal) bridge() bridge {
	cfg := s.config.Current().Packs
	number, _ := config.PhoneNumber(cfg.SignalNumber)
	return bridge{strings.TrimSuffix(cfg.SignalURL, "/"), number}
}

func (s signal) probe(ctx context.Context) (string, error) {
	b := s.bridge()
	var linked []string
	if err := b.do(ctx, "/v1/accounts", nil, &linked); err != nil {
		return "", err
	} else if !slices.Contains(linked, b.number) {
		return "", fmt.Errorf("%s is not linked to the bridge", b.number)
	}
	return "linked to " + b.number, nil
}

// do gets a path, or with a body posts to it.
func (b bridge) do(ctx context.Context, path string, body, into any) error {
	request := web.Request{URL: b.origin + path, Limit: maxOutput, Timeout: callTimeout}
	if body != nil {
		request.Method, request.Header = http.MethodPost, http.Header{"Content-Type": {"application/json"}}
		request.Body, _ = json.Marshal(body) // of strings only
	}
	res, err := web.Do(ctx, request)
	if errors.Is(err, syscall.ECONNREFUSED) {
		return rejection("the Signal bridge is not running at " + b.origin)
	} else if err != nil {
		return err
	}
	var said struct{ Error string }
	switch {
	case res.Err() != nil && json.Unmarshal(res.Body, &said) == nil && said.Error != "":
		return errors.New("the Signal bridge says: " + text.Line(said.Error, maxLine))
	case res.Err() != nil:
		return res.Err()
	case json.Unmarshal(res.Body, into) != nil:
		return fmt.Errorf("what answers at %s is not a Signal bridge", b.origin)
	}
	return nil
}

// A contact is a person or a group.
type contact struct {
	Name string `json:"name"`
	To   string `json:"to"`
}

func (b bridge) contacts(ctx context.Context, kind string) (all []contact, _ error) {
	var rows []struct {
		ID, Number, UUID, Name string
		Nickname               struct{ Name string }
		Profile                struct {
			GivenName string `json:"given_name"`
			LastName  string
		}
	}
	err := b.do(ctx, "/v1/"+kind+"/"+b.number, nil, &rows)
	for _, row := range rows {
		// Signal hides a number by default from anyone who does not have it already.
		if to := cmp.Or(row.Number, row.UUID, row.ID); to != "" {
			name := cmp.Or(row.Nickname.Name, row.Name, row.Profile.GivenName+" "+row.Profile.LastName)
			all = append(all, contact{text.Line(name, 100), text.Line(to, 200)})
		}
	}
	return all, err
}

func (s signal) planContacts(_ context.Context, _ *gate.Caller, p queryParams) (*tools.Step, error) {
	query, err := line("query", p.Query)
	if err != nil {
		return nil, err
	}
	action := gate.Action{Effect: gate.Read, Summary: "Look for " + query + " in Signal"}
	return &tools.Step{Action: action, Run: func(ctx context.Context) (*tools.Result, error) {
		found := []contact{}
		for _, kind := range []string{"contacts", "groups"} {
			all, err := s.bridge().contacts(ctx, kind)
			if err != nil {
				return failure(ctx, err)
			}
			found = append(found, slices.DeleteFunc(all, func(c contact) bool { return !strings.Contains(strings.ToLower(c.Name), strings.ToLower(query)) })...)
		}
		return &tools.Result{Data: reply{Data: found[:min(len(found), maxRows)]}, Outside: true}, nil
	}}, nil
}

type signalParams struct {
	To   []string `json:"to" desc:"Numbers with + and country code, or from signal_contacts people or one group"`
	Text string   `json:"text"`
}

func (s signal) planSend(ctx context.Context, _ *gate.Caller, p signalParams) (*tools.Step, error) {
	body, err := message("text", p.Text)
	if err != nil {
		return nil, err
	}
	b := s.bridge()
	recipients, shown, err := b.resolve(ctx, p.To)
	if err != nil {
		return nil, err
	}
	action := review("Send a Signal message", strings.Join(recipients, ", "), body, field{"From", b.number}, field{"To", strings.Join(shown, ", ")})
	return &tools.Step{Action: action, Run: func(ctx context.Context) (*tools.Result, error) {
		var answer json.RawMessage
		if err := b.do(ctx, "/v2/send", map[string]any{"number": b.number, "recipients": recipients, "message": body}, &answer); err != nil {
			return failedWrite(ctx, err)
		} else if missed := unreached(answer); missed != "" {
			return failure(ctx, fmt.Errorf("it did not reach %s; any others have it", missed))
		}
		return &tools.Result{Data: reply{Done: "sent"}}, nil
	}}, nil
}

// unreached names those whom a message failed to reach, which the bridge tells in a
// successful answer. That is a list of results, or in older versions one result.
func unreached(answer []byte) string {
	var missed []string
	for _, result := range gjson.ParseBytes(answer).Array() {
		for _, r := range result.Get("errors.recipients").Array() {
			missed = append(missed, cmp.Or(r.Get("number").Str, r.Get("uuid").Str)+" ("+r.Get("reason").Str+")")
		}
	}
	return text.Line(strings.Join(missed, ", "), maxLine)
}

// resolve checks the recipients, and names each for the card.
func (b bridge) resolve(ctx context.Context, given []string) (recipients, shown []string, _ error) {
	if len(given) == 0 || len(given) > maxSignalRecipients {
		return nil, nil, fmt.Errorf("a message needs from 1 to %d recipients", maxSignalRecipients)
	}
	if len(given) == 1 && strings.HasPrefix(given[0], groupPrefix) {
		groups, _ := b.contacts(ctx, "groups") // signal_contacts tells of a failure, labelled
		if i := slices.IndexFunc(groups, func(c contact) bool { return c.To == given[0] }); i >= 0 {
			return given, []string{fmt.Sprintf("the group %q", groups[i].Name)}, nil
		}
		return nil, nil, errors.New("the bridge knows no such group; signal_contacts finds one")
	}
	known, err := b.contacts(ctx, "contacts") // without them, the numbers are shown bare
	for _, to := range given {
		number, isNumber := config.PhoneNumber(to)
		if isNumber {
			to = number
		}
		named := to
		switch i := slices.IndexFunc(known, func(c contact) bool { return c.To == to }); {
		case slices.Contains(recipients, to):
			continue
		case i >= 0:
			named += fmt.Sprintf(" %q", known[i].Name)
		case !isNumber:
			return nil, nil, fmt.Errorf("%.60q is not a number such as +15550102030; signal_contacts finds a person, and a group is written to alone", to)
		case err == nil:
			named += " (not in your contacts)"
		}
		recipients, shown = append(recipients, to), append(shown, named)
	}
	return recipients, shown, nil
}
