package config

// MCP holds the [mcp] keys.
type MCP struct{}

func defaultMCP() MCP { return MCP{} }
