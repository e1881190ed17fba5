package config

import (
	"maps"
	"slices"
	"strings"

	"otomo/internal/sys/web"
)

// MCPServers holds the user's own MCP servers, by name.
type MCPServers map[string]MCPServer

// An MCPServer is a program to start, or an address to call.
type MCPServer struct {
	Command string            `toml:"command"`
	Args    []string          `toml:"args"`
	Env     map[string]string `toml:"env"`
	Cwd     string            `toml:"cwd"`

	URL     string            `toml:"url"`
	Headers map[string]string `toml:"headers"`

	Description string   `toml:"description"`
	Tools       []string `toml:"tools"`
	TimeoutS    int      `toml:"timeout_s"`
	Disabled    bool     `toml:"disabled"`
}

func (servers MCPServers) validate() (key, problem string) {
	const letters = "abcdefghijklmnopqrstuvwxyz0123456789-_"
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		table := "mcp_servers." + name
		// A double underscore parts a server's name from its tool's.
		if name == "" || len(name) > 24 || strings.Trim(strings.ToLower(name), letters) != "" || strings.Contains(name+"_", "__") {
			return table, "needs a name of up to 24 letters and digits, with hyphens or single underscores between them"
		}
		if key, problem := servers[name].validate(); problem != "" {
			return table + "." + key, problem
		}
	}
	return "", ""
}

func (s MCPServer) validate() (key, problem string) {
	switch {
	case s.Command == "" && s.URL == "":
		return "command", "is missing; give a command to start, or a url to call"
	case s.Command != "" && s.URL != "":
		return "url", "cannot go with command; give one of them"
	case s.Command != "" && len(s.Headers) > 0:
		return "headers", "go with url; a command takes env"
	case s.URL != "" && len(s.Args)+len(s.Env)+len(s.Cwd) > 0:
		return "url", "takes headers, but no args, env or cwd"
	case !isRooted(s.Command) && strings.ContainsAny(s.Command, "/ "):
		return "command", "must be a program's name or its whole path; what follows it goes in args"
	case s.Cwd != "" && !isRooted(s.Cwd):
		return "cwd", "must begin with / or ~/"
	}
	if _, err := web.ParseURL(s.URL); s.URL != "" && err != nil {
		return "url", "is wrong: " + err.Error()
	}
	return outOfBounds(bound{"timeout_s", s.TimeoutS, 0, 3600})
}

// Secrets lists the values that the servers are given as credentials.
func (servers MCPServers) Secrets() (secrets []string) {
	const shortest = 10 // a shorter one would be erased from ordinary text
	for _, s := range servers {
		for _, table := range []map[string]string{s.Env, s.Headers} {
			for name, value := range table {
				names := func(word string) bool { return strings.Contains(strings.ToLower(name), word) }
				token := value[strings.LastIndex(value, " ")+1:] // without "Bearer"
				if len(token) >= shortest && !isRooted(value) && slices.ContainsFunc([]string{"key", "token", "secret", "pass", "auth", "cookie"}, names) {
					secrets = append(secrets, token)
				}
			}
		}
	}
	return secrets
}
