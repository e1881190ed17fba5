// Package host is what the engines of dictation, speech and the wake phrase all work with.
package host

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"otomo/internal/api"
	"otomo/internal/model"
	"otomo/internal/sys/proc"
	"otomo/internal/voice/models"
)

// OpenAI is the provider that is OpenAI itself. Its models are not those that compatible servers know.
const OpenAI = "openai"

// A Host is the machine, as an engine sees it.
type Host struct {
	Runner *proc.Runner
	Shelf  models.Shelf
	// Scratch is a folder in memory.
	Scratch string
	// Client returns the client of one of the providers.
	Client func(ctx context.Context, provider string) (*model.Client, error)
}

// Program describes a local engine that is one program.
func (h Host) Program(title, program, install string) api.VoiceEngine {
	engine := api.VoiceEngine{Title: title, Local: true}
	if _, err := h.Runner.Find(program); err != nil {
		engine.Problem = title + " is not installed; `" + install + "` installs it"
	}
	return engine
}

// Endpoint describes the engine that a provider serves.
func (h Host) Endpoint(ctx context.Context, provider string) api.VoiceEngine {
	engine := api.VoiceEngine{Title: "OpenAI or compatible", KeyName: provider}
	if client, err := h.Client(ctx, provider); err != nil {
		engine.Problem = err.Error()
	} else {
		engine.Local = client.Local()
	}
	return engine
}

// Settings are another program's, from its config.toml.
type Settings map[string]any

// SettingsOf reads a program's settings from the user's config folder, or else from the
// first of some other files that exists. With none, the error is [fs.ErrNotExist].
func (h Host) SettingsOf(program string, others ...string) (Settings, error) {
	dir := cmp.Or(h.Runner.Getenv("XDG_CONFIG_HOME"), filepath.Join(h.Runner.Getenv("HOME"), ".config"))
	for _, path := range slices.Insert(others, 0, filepath.Join(dir, program, "config.toml")) {
		source, err := os.ReadFile(path)
		if os.IsNotExist(err) {
			continue
		}
		settings := Settings{}
		if err == nil {
			// Editors may put a byte order mark first, which the programs themselves allow.
			err = toml.Unmarshal(bytes.TrimPrefix(source, []byte("\ufeff")), &settings)
		}
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", path, err)
		}
		return settings, nil
	}
	return nil, fs.ErrNotExist
}

// Text returns the string at a key of a table, or "".
func (s Settings) Text(table, key string) string {
	values, _ := s[table].(map[string]any)
	text, _ := values[key].(string)
	return text
}

// CloudBackend reports whether Omawake's or Omaspeak's settings hand its work to a service.
func (s Settings) CloudBackend() bool {
	return slices.Contains([]string{"cartesia", "deepgram", "elevenlabs", "openai-compatible"}, s.Text("backend", "kind"))
}
