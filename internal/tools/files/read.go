package files

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"otomo/internal/desktop/screen"
	"otomo/internal/gate"
	"otomo/internal/sys/redact"
	"otomo/internal/sys/text"
	"otomo/internal/tools"
)

type readParams struct {
	Path   string `json:"path"`
	Offset int    `json:"offset,omitempty" desc:"First line, from 1"`
	Limit  int    `json:"limit,omitempty" desc:"Lines" rare:"true"`
}

type page struct {
	Path string `json:"path"`
	Text string `json:"text"`
	Next int    `json:"next_offset,omitempty"`
	Note string `json:"note,omitempty"`
}

func (f family) planRead(_ context.Context, c *gate.Caller, p readParams) (*tools.Step, error) {
	if p.Offset < 0 || p.Limit < 0 {
		return nil, errors.New("offset and limit cannot be negative")
	}
	t, info, err := f.existing(c, p.Path)
	if err != nil {
		return nil, err
	}
	if err := regular(t.short, info); err != nil {
		return nil, err
	}
	return &tools.Step{Action: t.reading("Read " + t.short), Run: func(ctx context.Context) (*tools.Result, error) {
		if err := unmoved(t.path); err != nil {
			return nil, err
		}
		file, _, err := open(t.path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		r := bufio.NewReaderSize(file, sniffed)
		var result *tools.Result
		if start, _ := r.Peek(12); screen.IsImage(start) {
			result, err = readImage(t, file)
		} else {
			result, err = readText(ctx, t, r, p)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", t.short, err)
		}
		return result, nil
	}}, nil
}

func readImage(t target, file io.ReaderAt) (*tools.Result, error) {
	shown, size, err := screen.Load(file)
	if err != nil {
		return nil, err
	}
	return &tools.Result{PNG: shown.PNG(), Outside: true, Data: map[string]string{
		"path":     t.short,
		"size":     fmt.Sprintf("%dx%d", size.X, size.Y),
		"shown_at": fmt.Sprintf("%dx%d", shown.Width, shown.Height),
	}}, nil
}

func readText(ctx context.Context, t target, r *bufio.Reader, p readParams) (*tools.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	first, limit := max(p.Offset, 1), cmp.Or(p.Limit, 2000)
	reply := page{Path: t.short}
	var b strings.Builder
	total := 0
	err := eachLine(ctx, r, t.secret, func(number int, line []byte) bool {
		switch total = number; {
		case number < first:
		case number-first == limit || b.Len() > 0 && b.Len()+len(line) > maxReply:
			reply.Next = number
			reply.Note += fmt.Sprintf("There is more: call again with offset %d.", number)
		case len(line) > maxReply:
			// Cut in two, a credential would no longer be known as one.
			whole := redact.Credentials(string(line))
			b.WriteString(strings.ToValidUTF8(whole[:min(len(whole), maxReply)], ""))
			reply.Note = fmt.Sprintf("Line %d is cut short: grep_files searches further into it. ", number)
		default:
			b.Write(line)
		}
		return reply.Next == 0
	})
	if err != nil {
		return nil, err
	} else if first > max(total, 1) {
		return nil, fmt.Errorf("it has only %s", text.Count(total, "line"))
	}
	reply.Text = b.String()
	return &tools.Result{Data: reply, Outside: true}, nil
}

type listParams struct {
	Path string `json:"path,omitempty"`
}

func (f family) planList(_ context.Context, c *gate.Caller, p listParams) (*tools.Step, error) {
	const maxListed = 500
	t, info, err := f.existing(c, p.Path)
	if err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder: use read_file", t.short)
	}
	return &tools.Step{Action: t.reading("List " + t.short), Run: func(context.Context) (*tools.Result, error) {
		if err := unmoved(t.path); err != nil {
			return nil, err
		}
		entries, err := os.ReadDir(t.path)
		if err != nil {
			return nil, err
		}
		// Hidden names come last, so that they are the first to be left out.
		hidden := func(e os.DirEntry) int { return strings.Count(e.Name()[:1], ".") }
		slices.SortStableFunc(entries, func(a, b os.DirEntry) int { return hidden(a) - hidden(b) })
		reply := newListing(t, maxListed)
		for _, entry := range entries {
			if !reply.add(describe(entry)) {
				reply.Note = fmt.Sprintf("These are the first of %d: narrow it with find_files.", len(entries))
				break
			}
		}
		return &tools.Result{Data: reply, Outside: true}, nil
	}}, nil
}

func describe(entry os.DirEntry) string {
	if entry.IsDir() {
		return entry.Name() + "/"
	}
	info, err := entry.Info()
	switch {
	case entry.Type() == os.ModeSymlink:
		return entry.Name() + " (link)"
	case err != nil || !entry.Type().IsRegular():
		return entry.Name()
	}
	return fmt.Sprintf("%s (%d B, %s)", entry.Name(), info.Size(), info.ModTime().Format("2006-01-02 15:04"))
}
