package config

// MCPServers holds the user's own MCP servers, by name.
type MCPServers map[string]struct{}

func (MCPServers) validate() (key, problem string) { return "", "" }
