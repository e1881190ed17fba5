// Package models finds and downloads the files of local speech engines.
package models

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"otomo/internal/api"
	"otomo/internal/sys/web"
)

const (
	defaultHub = "https://huggingface.co"
	maxFile    = 4 << 30
)

// A Model is one that a hub has.
type Model struct {
	ID, Title string
	Megabytes int
	// files are its paths at the hub. The model itself is last, so that it marks a whole download.
	files []string
}

// Whisper returns the whisper.cpp model with a name such as "base" or "small.en".
func Whisper(name string) (Model, bool) {
	megabytes := map[string]int{
		"tiny": 78, "tiny.en": 78, "base": 148, "base.en": 148, "small": 488, "small.en": 488,
		"medium": 1530, "medium.en": 1530, "large-v3-turbo": 1620, "large-v3": 3100,
	}[name]
	return Model{"whisper/" + name, "Whisper " + name, megabytes, []string{"ggerganov/whisper.cpp/resolve/main/ggml-" + name + ".bin"}}, megabytes > 0
}

var piperName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(([a-z]{2,3})_[A-Z]{2})-([\pL\d_]+)-(x_low|low|medium|high)$`)
})

// Piper returns the Piper voice with a name such as "en_US-ljspeech-medium".
func Piper(name string) (Model, bool) {
	part := piperName().FindStringSubmatch(name)
	if part == nil {
		return Model{}, false
	}
	file := path.Join("rhasspy/piper-voices/resolve/main", part[2], part[1], part[3], part[4], name+".onnx")
	megabytes := map[string]int{"x_low": 28, "low": 63, "medium": 63, "high": 114}[part[4]]
	return Model{"piper/" + name, "Piper voice " + name, megabytes, []string{file + ".json", file}}, true
}

// Find returns the model with an ID.
func Find(id string) (m Model, err error) {
	known := false
	switch engine, name, _ := strings.Cut(id, "/"); engine {
	case "whisper":
		m, known = Whisper(name)
	case "piper":
		m, known = Piper(name)
	}
	if !known {
		return m, fmt.Errorf("there is no model %.80q; they are named like whisper/base and piper/en_US-ljspeech-medium", id)
	}
	return m, nil
}

// A Shelf is the folder of downloaded models.
type Shelf struct {
	Dir string
	// Hub is a mirror of Hugging Face, or empty for itself.
	Hub string
}

func (s Shelf) hub() string { return strings.TrimSuffix(cmp.Or(s.Hub, defaultHub), "/") }

func (s Shelf) host() string {
	_, host, _ := strings.Cut(s.hub(), "://")
	return host
}

// Locate returns the file for a setting, which is a path or a name that named knows.
// If the file is missing, offer is the download that would bring it, if any.
func (s Shelf) Locate(setting string, named func(string) (Model, bool)) (file string, offer *api.VoiceModel, err error) {
	if filepath.IsAbs(setting) {
		_, err = os.Stat(setting)
		return setting, nil, err
	}
	m, known := named(setting)
	if !known {
		return "", nil, fmt.Errorf("%q is neither one of its models nor a full path", setting)
	}
	file = filepath.Join(s.Dir, path.Base(m.files[len(m.files)-1]))
	if _, err := os.Stat(file); err != nil {
		return "", &api.VoiceModel{ID: m.ID, Title: m.Title, Megabytes: m.Megabytes, From: s.host()},
			fmt.Errorf("%s is not downloaded; `otomo voice download %s` gets it (%d MB)", m.Title, m.ID, m.Megabytes)
	}
	return file, nil, nil
}

// Download fetches a model. One that fails or is cancelled leaves no part of a file behind.
func (s Shelf) Download(ctx context.Context, m Model, progress func(percent int)) error {
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return err
	}
	for i, file := range m.files {
		err := s.fetch(ctx, file, func(done, size int64) {
			if i == len(m.files)-1 {
				if size <= 0 {
					size = int64(m.Megabytes) * 1e6
				}
				progress(int(min(100, 100*done/size)))
			}
		})
		if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Op == "dial" {
			return fmt.Errorf("cannot reach %s to download %s; check the network, and try again", s.host(), m.Title)
		} else if err != nil {
			return fmt.Errorf("downloading %s: %w", m.Title, err)
		}
	}
	return nil
}

func (s Shelf) fetch(ctx context.Context, file string, progress func(done, size int64)) error {
	whole := filepath.Join(s.Dir, path.Base(file))
	part, err := os.OpenFile(whole+".part", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(part.Name())
	if err := errors.Join(web.Download(ctx, s.hub()+"/"+file, maxFile, part, progress), part.Sync(), part.Close()); err != nil {
		return err
	}
	return os.Rename(part.Name(), whole)
}
