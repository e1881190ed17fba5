package clients

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"otomo/internal/model/modeltest"
)

// A Step is one reply of the model, put in the terms of whichever agent asks.
type Step func(*Agent, modeltest.Request) modeltest.Answer

// Say answers with text, which ends the turn.
func Say(text string) Step {
	return func(*Agent, modeltest.Request) modeltest.Answer { return modeltest.Answer{Text: text} }
}

// Call calls one of the agent's tools by its own name, with JSON arguments.
func Call(tool, args string) Step {
	return func(*Agent, modeltest.Request) modeltest.Answer {
		return modeltest.Answer{Calls: []modeltest.ToolCall{{Name: tool, Args: args}}}
	}
}

type object = map[string]any

func call(tool string, args object) modeltest.Answer {
	encoded, _ := json.Marshal(args)
	return modeltest.Answer{Calls: []modeltest.ToolCall{{Name: tool, Args: string(encoded)}}}
}

// Shell runs a command line.
func Shell(command string) Step {
	return func(a *Agent, _ modeltest.Request) modeltest.Answer {
		switch a.Name {
		case Claude:
			return call("Bash", object{"command": command})
		case Codex:
			return call("exec_command", object{"cmd": command, "yield_time_ms": 30000})
		case OpenCode:
			return call("bash", object{"command": command, "description": "Run a command"})
		}
		return call("bash", object{"command": command})
	}
}

// Write creates a file in the working folder with the agent's editing tool.
// Claude Code and OpenCode do not replace a file that they have not read.
func Write(name, content string) Step {
	return func(a *Agent, r modeltest.Request) modeltest.Answer {
		path := filepath.Join(a.Dir, name)
		switch a.Name {
		case Claude:
			return call("Write", object{"file_path": path, "content": content})
		case Codex:
			lines := strings.ReplaceAll(strings.TrimSuffix(content, "\n"), "\n", "\n+")
			return Shell("apply_patch <<'PATCH'\n*** Begin Patch\n*** Add File: "+name+"\n+"+lines+"\n*** End Patch\nPATCH")(a, r)
		case OpenCode:
			return call("write", object{"filePath": path, "content": content})
		}
		return call("write", object{"path": path, "content": content})
	}
}

// MCP calls a tool of an MCP server, with JSON arguments. Claude Code is allowed
// only the server named otomo, and Pi needs its "exposure" set to "direct".
func MCP(tool, args string) Step {
	return func(a *Agent, r modeltest.Request) modeltest.Answer {
		name := Offered(r, tool)
		if name == "" {
			a.Bin.T().Errorf("%s offers no tool like %s, only %q", a.Name, tool, r.Tools)
			return modeltest.Answer{Text: "done"}
		}
		return Call(name, args)(a, r)
	}
}

// Offered returns the name under which a request offers an MCP server's tool,
// since each agent adds a prefix of its own, or "".
func Offered(r modeltest.Request, tool string) string {
	shortest := ""
	for _, name := range r.Tools {
		if (strings.HasSuffix(name, "_"+tool) || strings.HasSuffix(name, "."+tool)) && (shortest == "" || len(name) < len(shortest)) {
			shortest = name
		}
	}
	return shortest
}
