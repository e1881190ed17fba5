package kit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"otomo/internal/sys/fspath"
	"otomo/internal/sys/proc"
	"otomo/internal/sys/text"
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
	// ForScript marks a result that a program reads, not the model.
	ForScript bool `json:"for_script"`
	Details   struct {
		Path  string `json:"path"`
		Files []struct {
			Path string `json:"path"`
		} `json:"perFileResults"`
		ExitCode int `json:"exitCode"`
		Async    any `json:"async"`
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
func (e *event) callKey() string { return cmp.Or(e.CallID, text.Hash(e.Input.Command)) }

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
	if path = fspath.Expand(home, path); filepath.IsAbs(path) {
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
	for _, file := range e.Details.Files {
		names = append(names, file.Path)
	}
	for line := range strings.Lines(in.Command + in.Patch + in.OMPPatch) {
		for _, header := range []string{"*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "} {
			if name, ok := strings.CutPrefix(line, header); ok {
				names = append(names, strings.TrimSpace(name))
			}
		}
	}
	for _, name := range names {
		if file := e.absolute(name, home); name != "" && !strings.Contains(name, "://") && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}

// oneOf reports whether s is an item of a list that spaces separate.
func oneOf(s, list string) bool { return slices.Contains(strings.Fields(list), s) }

func joinTexts(separator string, texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(s string) bool { return s == "" }), separator)
}
