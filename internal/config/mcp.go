package config

// MCP holds the [mcp] keys.
type MCP struct {
	HTTP        bool `toml:"http"`
	ReadOnly    bool `toml:"read_only"`
	AskInClient bool `toml:"ask_in_client"`
}

func defaultMCP() MCP { return MCP{HTTP: true, AskInClient: true} }
