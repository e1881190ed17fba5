package connector

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"otomo/internal/digest/source"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
)

// The bounds of one run.
const (
	maxLine   = 256 << 10
	maxOutput = 2 << 20
	maxItems  = 200
	maxCursor = 16 << 10
	// confine limits memory to 1 GiB, a file to 64 MiB and the processes to 128, and then starts the program.
	confine = `ulimit -d 1048576 -f 65536 -u 128 -n 256 -c 0 && exec "$0"`
)

// An opening is the first line that a connector reads.
type opening struct {
	Type       string            `json:"type"`
	Now        time.Time         `json:"now"`
	Config     map[string]string `json:"config"`
	Categories []string          `json:"categories"`
	Cursor     string            `json:"cursor"`
}

// An ending is the last line that a connector writes.
type ending struct {
	Type    string  `json:"type"`
	Cursor  *string `json:"cursor"`
	Status  string  `json:"status"`
	Message string  `json:"message"`
}

// A refusal is a failure that a connector reported itself.
type refusal string

func (r refusal) Error() string { return string(r) }

// A run is one process of a connector.
type run struct {
	manifest
	query source.Query
	fetch fetcher

	requests  int
	items     []source.Item
	cancelled []string
}

func sandboxed(dir, program string) proc.Cmd {
	return proc.Cmd{Argv: []string{"bash", "-c", confine, "./" + program}, Dir: "/", Sandbox: &proc.Sandbox{Only: dir}}
}

// explain says what a failure to start means.
func explain(err error) error {
	if missing, ok := errors.AsType[*proc.MissingError](err); ok && missing.Program == "bwrap" {
		return errors.New("connectors run only in a sandbox; install bubblewrap")
	}
	return err
}

// read runs a connector once. Of a run that fails, nothing is taken.
func (s *Shelf) read(ctx context.Context, dir string, r *run) (source.Reading, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, s.Timeout, fmt.Errorf("it was stopped, since it did not finish within %v", s.Timeout))
	defer cancel()
	child, err := s.Runner.Start(ctx, sandboxed(dir, r.Run))
	if err != nil {
		return source.Reading{}, cmp.Or(context.Cause(ctx), explain(err))
	}
	defer child.Stop()
	found, err := r.converse(ctx, child.Stdin, child.Stdout)
	if errors.Is(err, io.EOF) {
		if err = errors.New(`it ended with no "done" line`); child.Wait() != nil {
			err = errors.New(strings.Replace(child.Wait().Error(), "bash failed", "it failed", 1))
		}
	}
	if err != nil {
		return source.Reading{}, cmp.Or(context.Cause(ctx), err)
	}
	return found, nil
}

// converse speaks the protocol. It returns [io.EOF] if the connector ends first.
func (r *run) converse(ctx context.Context, stdin io.Writer, stdout io.Reader) (source.Reading, error) {
	first := opening{"sync", r.query.Now.UTC().Truncate(time.Second), r.query.Values, r.query.Categories, source.Resume[string](r.query)}
	if r.query.Check {
		first.Type = "probe"
	}
	// A write fails only once the connector has gone, and then what it said last tells more.
	send := json.NewEncoder(stdin)
	_ = send.Encode(first)
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, maxLine)
	for written := 0; lines.Scan(); {
		if written += len(lines.Bytes()) + 1; written > maxOutput {
			return source.Reading{}, fmt.Errorf("it was stopped, since it wrote more than %d MiB", maxOutput>>20)
		}
		line := bytes.TrimSpace(lines.Bytes())
		if len(line) == 0 {
			continue
		}
		var head struct{ Type string }
		var err error
		switch _ = json.Unmarshal(line, &head); head.Type { // what is no JSON has no type
		case "request":
			var answer response
			if answer, err = r.request(ctx, line); err == nil {
				_ = send.Encode(answer)
			}
		case "item":
			err = r.item(line)
		case "done", "error":
			return r.end(line)
		default:
			err = errors.New("it wrote a line that is not one JSON object of the type request, item, done or error; anything else belongs on stderr")
		}
		if err != nil {
			return source.Reading{}, err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return source.Reading{}, fmt.Errorf("it was stopped, since it wrote a line longer than %d KiB", maxLine>>10)
	}
	return source.Reading{}, cmp.Or(lines.Err(), io.EOF)
}

func (r *run) end(line []byte) (source.Reading, error) {
	var last ending
	if err := decode(line, &last); err != nil {
		return source.Reading{}, fmt.Errorf("its last line is not valid: %w", err)
	} else if last.Type == "error" {
		return source.Reading{}, refusal(cmp.Or(last.Message, "it failed, and did not say why"))
	}
	found := source.Reading{Items: r.items, Status: last.Status, Gone: func(id string) bool { return slices.Contains(r.cancelled, id) }}
	if found.Status == "" && !r.query.Check {
		found.Status = text.Count(len(r.items), "item") + " in the last sync"
	}
	if last.Cursor != nil {
		if len(*last.Cursor) > maxCursor {
			return source.Reading{}, fmt.Errorf("its cursor is longer than %d KiB", maxCursor>>10)
		}
		found.Cursor = *last.Cursor
	}
	return found, nil
}
