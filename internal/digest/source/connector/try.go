package connector

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"otomo/internal/digest/source"
	"otomo/internal/sys/text"
	"otomo/internal/sys/web"
)

const (
	mockFile = "mock.json"
	maxMock  = 4 << 20
)

// A mock is the user and the service that a connector is tried with.
type mock struct {
	Now       time.Time         `json:"now"`
	Config    map[string]string `json:"config"`
	Responses []struct {
		URL     string            `json:"url"`
		Status  int               `json:"status"`
		Headers map[string]string `json:"headers"`
		Body    json.RawMessage   `json:"body"`
	} `json:"responses"`
}

// fetch answers with the first response whose url starts the request's.
func (m mock) fetch(_ context.Context, r web.Request) (*web.Response, error) {
	for _, canned := range m.Responses {
		if !strings.HasPrefix(r.URL, canned.URL) {
			continue
		}
		res := &web.Response{Status: cmp.Or(canned.Status, http.StatusOK), Header: http.Header{}, Body: canned.Body}
		for name, value := range canned.Headers {
			res.Header.Set(name, value)
		}
		if plain := ""; json.Unmarshal(canned.Body, &plain) == nil {
			res.Body = []byte(plain)
		}
		return res, nil
	}
	return nil, fmt.Errorf("%s has no response for %s", mockFile, r.URL)
}

func unavailable(context.Context, web.Request) (*web.Response, error) {
	return &web.Response{Status: http.StatusServiceUnavailable, Body: []byte("Service Unavailable")}, nil
}

func (m mock) query(of manifest) (source.Query, error) {
	q := source.Query{Now: cmp.Or(m.Now, time.Now()), Values: map[string]string{}}
	for _, c := range of.Categories {
		q.Categories = append(q.Categories, c.ID)
	}
	for _, f := range of.Fields {
		if value := m.Config[f.ID]; value != "" {
			q.Values[f.ID] = value
		} else if !f.Optional {
			return q, fmt.Errorf("%s: config needs a made-up value for %s", mockFile, f.ID)
		}
	}
	return q, nil
}

// try runs a package's tests, and then the connector against its mock. It returns what passed.
func (s *Shelf) try(ctx context.Context, dir string, m manifest) ([]string, error) {
	passed := []string{"the package and its manifest are valid"}
	var canned mock
	if err := readJSON(dir, mockFile, maxMock, &canned); err != nil {
		return nil, err
	}
	q, err := canned.query(m)
	if err != nil {
		return nil, err
	}
	if m.Test != "" {
		if err := s.test(ctx, dir, m.Test); err != nil {
			return nil, err
		}
		passed = append(passed, "its tests pass")
	}
	probe := &run{manifest: m, query: q, fetch: canned.fetch}
	probe.query.Check = true
	if _, err := s.read(ctx, dir, probe); err != nil {
		return nil, fmt.Errorf("the mocked probe failed: %w", err)
	}
	first := &run{manifest: m, query: q, fetch: canned.fetch}
	found, err := s.read(ctx, dir, first)
	if err != nil {
		return nil, fmt.Errorf("the mocked sync failed: %w", err)
	} else if len(found.Items) == 0 {
		return nil, fmt.Errorf("the mocked sync gave no item; let %s hold something to report", mockFile)
	}
	passed = append(passed, "a mocked probe succeeds",
		fmt.Sprintf("a mocked sync gives %s, starting with %q", text.Count(len(found.Items), "item"), text.Line(found.Items[0].Title, 100)))
	if found.Cursor != nil {
		next := &run{manifest: m, query: q, fetch: canned.fetch}
		next.query.Cursor, _ = json.Marshal(found.Cursor) // a string
		if _, err := s.read(ctx, dir, next); err != nil {
			return nil, fmt.Errorf("the second mocked sync, with the first's cursor, failed: %w", err)
		}
		passed = append(passed, "a second sync takes its cursor")
	}
	if first.requests == 0 {
		return passed, nil
	}
	_, err = s.read(ctx, dir, &run{manifest: m, query: q, fetch: unavailable})
	if _, said := errors.AsType[refusal](err); !said {
		return nil, fmt.Errorf(`when the service answers 503, a sync must end with an "error" line; instead %w`, cmp.Or(err, errors.New("it reported success")))
	}
	return append(passed, "it reports a service that is down"), nil
}

func (s *Shelf) test(ctx context.Context, dir, program string) error {
	const shown = 4 << 10
	cmd := sandboxed(dir, program)
	cmd.Timeout, cmd.MaxOutput = 2*s.Timeout, shown
	res, err := s.Runner.Run(ctx, cmd)
	switch {
	case err != nil:
		return explain(err)
	case res.TimedOut:
		return fmt.Errorf("its tests did not finish within %v", cmd.Timeout)
	case res.ExitCode != 0:
		return fmt.Errorf("its tests failed with status %d:\n%s", res.ExitCode, bytes.TrimSpace(slices.Concat(res.Stdout, res.Stderr)))
	}
	return nil
}
