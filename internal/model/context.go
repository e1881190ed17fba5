package model

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
)

// ContextTokens returns how much the model takes in, or zero if neither the config nor its server has said.
func (m *Model) ContextTokens() int {
	if tokens, ok := m.measured.Load(m.Name); ok && m.provider.ContextTokens == 0 {
		return tokens.(int)
	}
	return m.provider.ContextTokens
}

// Stream is [Client.Stream], and also learns [Model.ContextTokens] from Ollama. Other servers refuse a
// request that is too long. Ollama drops its first messages without a word, the question among them.
func (m *Model) Stream(ctx context.Context, req Request, obs Observer) (Reply, error) {
	reply, err := m.Client.Stream(ctx, req, obs)
	if reply.ollama && m.provider.ContextTokens == 0 {
		if tokens := m.loadedContext(ctx); tokens > 0 {
			m.measured.Store(m.Name, tokens)
		}
	}
	return reply, err
}

// loadedContext returns zero unless Ollama has the model loaded, as it does just after a reply.
func (m *Model) loadedContext(ctx context.Context) int {
	ctx, cancel := context.WithTimeout(ctx, findTimeout)
	defer cancel()
	res, err := m.send(ctx, http.MethodGet, "../api/ps", nil)
	if err != nil {
		return 0
	}
	defer res.Body.Close()
	var loaded struct {
		Models []struct {
			Name   string
			Tokens int `json:"context_length"`
		}
	}
	_ = json.NewDecoder(io.LimitReader(res.Body, maxList)).Decode(&loaded) // else it lists none
	for _, entry := range loaded.Models {
		if strings.EqualFold(entry.Name, m.ID) || strings.EqualFold(entry.Name, m.ID+":latest") {
			return entry.Tokens
		}
	}
	return 0
}
