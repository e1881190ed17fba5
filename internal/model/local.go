package model

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"sync"
	"time"

	"otomo/internal/api"
	"otomo/internal/config"
)

// findTimeout is long for a server on this machine, which only has to list its models.
const findTimeout = 5 * time.Second

// FindServers returns those of some addresses where a server lists its models. It sends no key.
func FindServers(ctx context.Context, addresses []string) []api.LocalServer {
	found := make([]api.LocalServer, len(addresses))
	var wg sync.WaitGroup
	for i, address := range addresses {
		wg.Go(func() {
			if models, err := New("", config.Provider{BaseURL: address}, "", findTimeout).Models(ctx); err == nil {
				found[i] = api.LocalServer{Title: serverAt(address), URL: address, Models: models}
			}
		})
	}
	wg.Wait()
	return slices.DeleteFunc(found, func(s api.LocalServer) bool { return s.URL == "" })
}

// serverAt names a server by the port that it has as it comes.
func serverAt(address string) string {
	u, _ := url.Parse(address) // it has answered
	return cmp.Or(map[string]string{"11434": "Ollama", "8080": "llama.cpp", "1234": "LM Studio"}[u.Port()], u.Host)
}
