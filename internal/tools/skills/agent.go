package skills

import (
	"slices"
	"strings"

	"otomo/internal/gate"
)

// AgentTool names the tool that runs a named agent. No agent is given it.
const AgentTool = "agent"

// An Agent is a named agent, ready to be run.
type Agent struct {
	Name, Instructions string
	// Model is provider/model, or empty for the caller's.
	Model string
	// Tools names all that it may call: tools, and whole families of the shelf.
	Tools []string
	// FromProject marks one that whoever can commit to the project may have written.
	FromProject bool
}

// Agents lists the named agents for the model, or returns "".
func (l *Library) Agents(c *gate.Caller) string { return l.catalogue(c, agentKind, "Named agents") }

// Agent returns one of the agents that a caller may use.
func (l *Library) Agent(c *gate.Caller, name string) (Agent, error) {
	e, doc, err := l.open(c, agentKind, name)
	if err != nil {
		return Agent{}, err
	}
	allowed, _ := l.resolve(doc.tools) // the listing reports the others
	return Agent{Name: e.name, Instructions: doc.body, Model: doc.model, Tools: allowed, FromProject: e.project != ""}, nil
}

// resolve turns the words of an agent's file into the names of tools.
func (l *Library) resolve(words []string) (names, unknown []string) {
	if words == nil {
		words = []string{"read", "grep", "find", "ls"}
	}
	for _, word := range words {
		before, name := len(names), ownName(strings.ToLower(word))
		if _, shelved := l.box.Shelved(word); shelved {
			names = append(names, word)
		}
		for _, t := range l.box.All() {
			if t.Name != AgentTool && (t.Name == name || t.Name == "omarchy_"+name || string(t.Family) == name) {
				names = append(names, t.Name)
			}
		}
		if len(names) == before {
			unknown = append(unknown, word)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), unknown
}

// ownName translates the names that coding agents give their tools.
func ownName(word string) string {
	switch word {
	case "read", "write", "edit":
		return word + "_file"
	case "grep", "find":
		return word + "_files"
	case "glob":
		return "find_files"
	case "ls":
		return "list_files"
	case "bash":
		return "run_shell"
	case "webfetch", "websearch":
		return "web_" + strings.TrimPrefix(word, "web")
	}
	return word
}
