package model

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"otomo/internal/sys/text"
)

const (
	maxList = 32 << 20
	maxID   = 512
)

// Models lists the ids of the provider's chat models, newest first. It asks once, so that
// a check of a key or a server is quick. Its errors are those of [Client.Stream].
func (c *Client) Models(ctx context.Context) ([]string, error) {
	models, err := c.list(ctx)
	switch {
	case err == nil:
		return models, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	return nil, c.explain(err)
}

func (c *Client) list(ctx context.Context) ([]string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.stall, stalled("no list of models", c.stall))
	defer cancel()
	res, err := c.send(ctx, http.MethodGet, "models", nil)
	if err != nil {
		return nil, causeOr(ctx, err)
	}
	defer res.Body.Close()
	body, err := io.ReadAll(io.LimitReader(res.Body, maxList+1))
	switch {
	case err != nil:
		return nil, causeOr(ctx, err)
	case len(body) > maxList:
		return nil, &Error{Message: "the list of models is larger than 32 MiB", checkURL: true}
	}
	return parseModels(body)
}

func parseModels(body []byte) ([]string, error) {
	var list gjson.Result
	if json.Valid(body) {
		list = first(gjson.ParseBytes(body), "data", "models", "@this")
	}
	// Ollama, before any model is pulled, has null for its list.
	if !list.IsArray() && list.Get("object").Str != "list" {
		return nil, &Error{Message: "the answer is not a list of models: " + words(body), checkURL: true}
	}
	type dated struct {
		id      string
		created int64
	}
	var found []dated
	seen := map[string]bool{"": true}
	for _, entry := range list.Array() {
		id := first(entry, "id", "slug", "model", "name", "@this").Str
		if seen[id] || id != text.Line(id, maxID) || !chats(id, entry) {
			continue
		}
		seen[id] = true
		created := entry.Get("created").Int()
		if date := first(entry, "created_at", "modified_at").Time(); !date.IsZero() {
			created = date.Unix()
		}
		found = append(found, dated{id, created})
	}
	slices.SortStableFunc(found, func(a, b dated) int { return cmp.Compare(b.created, a.created) })
	models := make([]string, len(found))
	for i, m := range found {
		models[i] = m.id
	}
	return models, nil
}

// first returns the first of the paths that has a value.
func first(v gjson.Result, paths ...string) gjson.Result {
	for _, p := range paths {
		if found := v.Get(p); found.Type != gjson.Null {
			return found
		}
	}
	return gjson.Result{}
}

// chats reports whether a model holds conversations. Most lists do not say, so
// the name has to.
func chats(id string, entry gjson.Result) bool {
	if visibility := entry.Get("visibility").Str; visibility == "hide" || visibility == "none" {
		return false
	}
	if outputs := first(entry, "architecture.output_modalities", "output_modalities"); outputs.IsArray() {
		return strings.Contains(outputs.Raw, `"text"`)
	}
	name := strings.ToLower(path.Base(id) + " " + entry.Get("type").Str)
	if text.ContainsAny(name, "embed", "rerank", "dall-e", "turbo-instruct") {
		return false
	}
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r < 'a' || r > 'z' }) {
		switch word {
		case "whisper", "tts", "transcribe", "audio", "realtime", "live", "image", "imagine", "imagen", "video", "sora", "veo",
			"moderation", "davinci", "babbage", "bge", "minilm":
			return false
		}
	}
	return true
}
