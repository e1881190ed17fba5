package kit

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
)

// A result is how a tool call ended.
type result struct {
	output string
	failed bool
	// running is set when the client has moved the command to the background.
	running bool
	// fields is Claude Code's own form of it.
	fields map[string]any
}

func (e *event) result() result {
	r := result{output: e.Error, failed: e.Failed || e.Name == afterFailure || e.Details.ExitCode != 0, running: e.Details.Async != nil}
	if !e.isShell() || json.Unmarshal(e.Response, &r.output) == nil || json.Unmarshal(e.Response, &r.fields) != nil {
		return r
	}
	stdout, _ := r.fields["stdout"].(string)
	stderr, _ := r.fields["stderr"].(string)
	// Claude Code keeps a long output in a file, and passes on only its start.
	if path, ok := r.fields["persistedOutputPath"].(string); ok {
		if whole, size := readEnd(path, maxEvent); size > 0 && size <= maxEvent {
			stdout = string(whole)
			delete(r.fields, "persistedOutputPath")
			delete(r.fields, "persistedOutputSize")
		}
	}
	r.output, r.running = joinTexts("\n", stdout, stderr), r.fields["backgroundTaskId"] != nil
	return r
}

// codexExit finds a command's exit status in Codex's transcript, since the event has none.
func (e *event) codexExit(outputSize int) (status int, found bool) {
	recent, _ := readEnd(e.Transcript, int64(256<<10+4*outputSize))
	for _, line := range slices.Backward(bytes.Split(recent, []byte("\n"))) {
		var entry struct {
			Payload struct {
				Item struct {
					ID       string `json:"id"`
					ExitCode *int   `json:"exit_code"`
				} `json:"item"`
			} `json:"payload"`
		}
		if item := &entry.Payload.Item; bytes.Contains(line, []byte(e.CallID)) && json.Unmarshal(line, &entry) == nil && item.ID == e.CallID && item.ExitCode != nil {
			return *item.ExitCode, true
		}
	}
	return 0, false
}

// readEnd returns up to the last n bytes of a regular file, and the file's size.
func readEnd(path string, n int64) (end []byte, size int64) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, 0
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, 0
	}
	defer f.Close()
	end = make([]byte, min(n, info.Size()))
	if _, err := f.ReadAt(end, info.Size()-int64(len(end))); err != nil {
		return nil, 0
	}
	return end, info.Size()
}
