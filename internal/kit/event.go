package kit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"otomo/internal/sys/proc"
)

const maxEvent = 64 << 20

// The events, by Claude Code's names, which Codex and our shims also use.
const (
	sessionStart = "SessionStart"
	userPrompt   = "UserPromptSubmit"
	beforeTool   = "PreToolUse"
	afterTool    = "PostToolUse"
	afterFailure = "PostToolUseFailure"
	compacting   = "PreCompact"
	turnEnd      = "Stop"
	sessionEnd   = "SessionEnd"
	// answered is a shim's report of what the user said to its prompt.
	answered = "Answer"
)

// An event is the union of what the five clients send.
type event struct {
	Name       string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Dir        string `json:"cwd"`
	Transcript string `json:"transcript_path"`
	Mode       string `json:"permission_mode"`
	Source     string `json:"source"`
	Prompt     string `json:"prompt"`
	Said       string `json:"last_assistant_message"`

	Tool     string          `json:"tool_name"`
	CallID   string          `json:"tool_use_id"`
	Input    toolInput       `json:"tool_input"`
	Response json.RawMessage `json:"tool_response"`
	Error    string          `json:"error"`

	// The rest come from shims.
	CanAsk      bool     `json:"can_ask"`
	Approved    bool     `json:"approved"`
	ActiveTools []string `json:"active_tools"`
	Failed      bool     `json:"failed"`
	Details     struct {
		Path     string `json:"path"`
		ExitCode int    `json:"exitCode"`
		Async    any    `json:"async"`
	} `json:"details"`
}

type toolInput struct {
	// Command is a shell tool's line, or Codex's patch.
	Command    string            `json:"command"`
	Dir        string            `json:"cwd"`
	WorkDir    string            `json:"workdir"`
	Env        map[string]string `json:"env"`
	Background bool              `json:"run_in_background"`
	Async      bool              `json:"async"`

	Path         string `json:"path"`
	ClaudePath   string `json:"file_path"`
	NotebookPath string `json:"notebook_path"`
	OpenCodePath string `json:"filePath"`
	Patch        string `json:"patchText"`
	OMPPatch     string `json:"input"`
}

func readEvent(in io.Reader) (e event, err error) {
	raw, err := io.ReadAll(io.LimitReader(in, maxEvent+1))
	if err != nil {
		return e, err
	} else if len(raw) > maxEvent {
		return e, errors.New("the event is larger than 64 MiB, and goes unchecked")
	}
	err = json.Unmarshal(bytes.TrimPrefix(raw, []byte("\ufeff")), &e)
	// Any tool's input comes here, and another tool may use a name of ours for something else.
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !mistyped {
		return e, fmt.Errorf("the event on stdin is not JSON: %w", err)
	} else if e.Name == "" {
		return e, errors.New("the event on stdin has no hook_event_name")
	}
	if !filepath.IsAbs(e.Dir) {
		e.Dir, err = filepath.Abs(e.Dir)
		return e, err
	}
	e.Dir = filepath.Clean(e.Dir)
	return e, nil
}

func (e *event) isShell() bool { return strings.EqualFold(e.Tool, "bash") }

// callKey is the same before and after one tool call.
func (e *event) callKey() string { return cmp.Or(e.CallID, digest(e.Input.Command)) }

// script is the shell tool's line, after the variables that the call sets.
func (e *event) script() string {
	var exports strings.Builder
	for _, name := range slices.Sorted(maps.Keys(e.Input.Env)) {
		fmt.Fprintf(&exports, "export %s=%s\n", proc.Quote(name), proc.Quote(e.Input.Env[name]))
	}
	return exports.String() + e.Input.Command
}

func (e *event) workDir(home string) string {
	return e.absolute(cmp.Or(e.Input.Dir, e.Input.WorkDir), home)
}

func (e *event) absolute(path, home string) string {
	switch {
	case path == "~" || strings.HasPrefix(path, "~/"):
		return filepath.Join(home, path[1:])
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return filepath.Join(e.Dir, path)
}

// editedFiles lists the files that an editing tool writes. Other tools have none.
func (e *event) editedFiles(home string) (files []string) {
	if !oneOf(strings.ToLower(e.Tool), "edit write multiedit notebookedit apply_patch patch") {
		return nil
	}
	in := e.Input
	names := []string{cmp.Or(e.Details.Path, in.Path, in.ClaudePath, in.NotebookPath, in.OpenCodePath)}
	for line := range strings.Lines(in.Command + in.Patch + in.OMPPatch) {
		for _, header := range []string{"*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "} {
			if name, ok := strings.CutPrefix(line, header); ok {
				names = append(names, strings.TrimSpace(name))
			}
		}
	}
	for _, name := range names {
		if name != "" && !strings.Contains(name, "://") {
			files = append(files, e.absolute(name, home))
		}
	}
	return files
}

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

// oneOf reports whether s is an item of a list that spaces separate.
func oneOf(s, list string) bool { return slices.Contains(strings.Fields(list), s) }

func joinTexts(separator string, texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(s string) bool { return s == "" }), separator)
}
