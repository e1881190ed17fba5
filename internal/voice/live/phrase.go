package live

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"otomo/internal/api"
	"otomo/internal/sys/atomicfile"
	"otomo/internal/voice/pcm"
)

// A phrase is something that Otomo always says in the same words.
type phrase struct{ name, words string }

var (
	greeting = phrase{"greeting", "Hello. I'm listening."}
	reminder = phrase{"reminder", "I'm still here, if you need anything."}
	farewell = phrase{"farewell", "Goodbye for now."}
	sample   = phrase{"sample", "This is Otomo, and this is how I sound."}
)

// A recording outside these bounds is more, or less, than the phrase.
const (
	shortestClip, longestClip = 300 * time.Millisecond, 5 * time.Second
	maxClipText               = 80
)

// A clip is a phrase as the model once said it, before any effect.
type clip struct {
	// Key stands for everything that would make it sound different.
	Key   string `json:"key"`
	Text  string `json:"text"`
	Sound []byte `json:"sound"`

	phrase phrase
	// pause is the silence since the last sound, which is kept only if more follows.
	pause int
}

// add records samples. A nil clip records nothing.
func (k *clip) add(samples []int16) {
	switch {
	case k == nil:
	case !silent(samples):
		k.Sound, k.pause = pcm.Encode(append(k.Sound, make([]byte, 2*k.pause)...), samples), 0
	case len(k.Sound) > 0:
		k.pause += len(samples)
	}
}

func (k *clip) length() time.Duration { return pcm.Duration(len(k.Sound) / 2) }

func (c *call) command(p phrase) string {
	locale, _, _ := strings.Cut(c.Locale(), ".")
	language := "English"
	if p == reminder {
		language = "the language of this conversation"
	} else if strings.Contains(locale, "_") {
		language = "the language of the locale " + locale
	}
	language = cmp.Or(strings.TrimSpace(c.session.Config().Voice.Language), language)
	return fmt.Sprintf("Say this once, now, in %s, and add nothing: %q Then listen.", language, p.words)
}

func (c *call) clipFile(p phrase) (path, key string) {
	settings := c.session.Config().Voice.Live
	key = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", []string{settings.Provider, settings.Model, settings.Voice, c.command(p)})))
	return filepath.Join(c.Clips, p.name+".json"), key
}

// order has the model say a phrase.
func (c *call) order(p phrase) {
	c.retelling, c.stirred = true, time.Now()
	c.link.instruct(c.command(p))
}

// recite has the model say a phrase, and records it for next time. Recording it
// in passing costs no session of its own.
func (c *call) recite(p phrase) {
	c.take = &clip{phrase: p}
	c.order(p)
}

// keepTake saves the recording once it is whole. Any word from the user has dropped it by then.
func (c *call) keepTake() {
	k := c.take
	switch {
	case k == nil:
	case k.length() > longestClip || len([]rune(k.Text)) > maxClipText || c.stage == reminded:
		c.take = nil
	case pcm.Duration(k.pause) >= lineGap:
		c.take = nil
		if k.length() < shortestClip {
			return
		}
		if err := c.store(k); err != nil {
			slog.Warn("cannot keep a spoken phrase", "error", err)
		}
	}
}

func (c *call) store(k *clip) error {
	path, key := c.clipFile(k.phrase)
	k.Key = key
	data, _ := json.Marshal(k) // of text and bytes
	if err := os.MkdirAll(c.Clips, 0o700); err != nil {
		return err
	}
	return atomicfile.Write(path, data, 0o600)
}

// replay plays a phrase's clip, and reports whether there is one.
func (c *call) replay(p phrase) bool {
	path, key := c.clipFile(p)
	var k clip
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &k) != nil || k.Key != key {
		return false
	}
	c.session.Caption(api.AssistantSpeaks, k.Text, true)
	c.session.Play(pcm.Decode(k.Sound))
	return true
}
