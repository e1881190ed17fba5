package api

// The methods of skills, named agents, packs and the user's MCP servers.
const (
	// ListSkills lists what applies in the client's folder, and what was passed over there.
	ListSkills  Method[None, []Skill] = "skill.list"
	ShowSkill   Method[Named, Skill]  = "skill.show"
	SwitchSkill Method[Toggle, None]  = "skill.switch"
	// TrustProject takes the project's folder as the id.
	TrustProject Method[Toggle, Message] = "skill.trust"

	ListPacks  Method[None, []Pack] = "pack.list"
	SwitchPack Method[Toggle, None] = "pack.switch"
	// ListPackTools starts an MCP server, if need be, to learn its tools.
	ListPackTools Method[Named, []Tool] = "pack.tools"
)

// A Toggle turns something on or off.
type Toggle struct {
	ID string `json:"id"`
	On bool   `json:"on"`
}

// A SkillState says whether a skill or agent is used.
type SkillState string

// The states of a skill.
const (
	SkillOn        SkillState = "on"
	SkillOff       SkillState = "off"
	SkillUntrusted SkillState = "untrusted"
	SkillBroken    SkillState = "broken"
)

// A Skill is a skill, a named agent, or a file that was meant to be one.
type Skill struct {
	Name string `json:"name"`
	// Kind is "skill" or "agent".
	Kind        string     `json:"kind"`
	State       SkillState `json:"state"`
	Description string     `json:"description,omitempty"`
	// Path is empty for a bundled skill.
	Path string `json:"path,omitempty"`
	// Note says why it is not used, or what in it is passed over.
	Note  string   `json:"note,omitempty"`
	Tools []string `json:"tools,omitempty"`
	Model string   `json:"model,omitempty"`
	// Text is the instructions. Only [ShowSkill] gives it.
	Text string `json:"text,omitempty"`
}

// A Pack is a capability pack, or one of the user's MCP servers.
type Pack struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	About string `json:"about"`
	// Server marks an MCP server.
	Server bool `json:"server,omitempty"`
	On     bool `json:"on"`
	Ready  bool `json:"ready"`
	// Status says how it stands, and Hint how to get it ready.
	Status string `json:"status"`
	Hint   string `json:"hint,omitempty"`
	// Settings are the keys that it needs.
	Settings []SettingsRow `json:"settings,omitempty"`
}
