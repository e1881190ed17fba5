package mcp

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"otomo/internal/sys/atomicfile"
	"otomo/internal/sys/xdg"
)

const tokenBytes = 32

func tokenFile(dirs xdg.Dirs) string { return filepath.Join(dirs.Data, "mcp-token") }

// Token returns the bearer token, which the first use makes.
func Token(dirs xdg.Dirs) (string, error) {
	if token, err := readToken(dirs); !errors.Is(err, fs.ErrNotExist) {
		return token, err
	}
	// A link fails if the name is taken, so two first uses agree on one token.
	draft := tokenFile(dirs) + "." + rand.Text()
	defer os.Remove(draft)
	err := atomicfile.Write(draft, newToken(), 0o600)
	if err == nil {
		err = os.Link(draft, tokenFile(dirs))
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("cannot make the MCP token: %w", err)
	}
	return readToken(dirs)
}

func readToken(dirs xdg.Dirs) (string, error) {
	path := tokenFile(dirs)
	content, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("cannot read the MCP token: %w", err)
	}
	token := strings.TrimSpace(string(content))
	if raw, err := hex.DecodeString(token); err != nil || len(raw) != tokenBytes {
		return "", fmt.Errorf("%s holds no token; `otomo mcp rotate` makes a new one", path)
	}
	return token, nil
}

func replaceToken(dirs xdg.Dirs) error { return atomicfile.Write(tokenFile(dirs), newToken(), 0o600) }

func newToken() []byte {
	raw := make([]byte, tokenBytes)
	rand.Read(raw)
	return append(hex.AppendEncode(nil, raw), '\n')
}
