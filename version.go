// Package otomo holds what the binary and the shell plugin share: the manifest.
package otomo

import (
	_ "embed"
	"encoding/json"
	"sync"
)

// PluginID is the plugin's id in the manifest, and its IPC target.
const PluginID = "otomo.assistant"

//go:embed manifest.json
var manifest []byte

// Version returns the manifest's version, so that a plain `go build` knows it.
var Version = sync.OnceValue(func() string {
	var m struct{ Version string }
	if err := json.Unmarshal(manifest, &m); err != nil {
		panic("manifest.json: " + err.Error())
	}
	return m.Version
})
