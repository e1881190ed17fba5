package api

import "time"

// MCPTopic is the topic of the [Changed] event that follows any change of [MCPStatus].
const MCPTopic = "mcp"

// The methods that control the MCP server. Start and Stop last across restarts.
const (
	GetMCP     Method[None, MCPStatus] = "mcp.status"
	StartMCP   Method[None, MCPStatus] = "mcp.start"
	StopMCP    Method[None, MCPStatus] = "mcp.stop"
	RestartMCP Method[None, MCPStatus] = "mcp.restart"
	// RotateMCPToken replaces the token, and drops the clients that used it.
	RotateMCPToken Method[None, MCPStatus] = "mcp.rotate"
	// CopyMCPSetup puts a client's set-up on the clipboard, marked as sensitive.
	CopyMCPSetup Method[MCPSetup, MCPCopied] = "mcp.copy"
)

// MCPStatus describes the MCP server. It never holds the token.
type MCPStatus struct {
	// Serving is false after a Stop: then no client is served, on either transport.
	Serving bool `json:"serving"`
	// Address is the URL that is being listened on, if any.
	Address string `json:"address,omitempty"`
	// Problem says why there is no Address although there should be, and the fix.
	Problem  string      `json:"problem,omitempty"`
	ReadOnly bool        `json:"read_only"`
	Clients  []MCPClient `json:"clients"`
	// Setups are the values that [MCPSetup.Client] takes.
	Setups []MCPApp `json:"setups"`
}

// An MCPClient is a client that is attached, or has called lately.
type MCPClient struct {
	// Name is its name on cards and in the activity log: "mcp:claude-code".
	Name string `json:"name"`
	// Transport is "stdio" or "http".
	Transport string    `json:"transport"`
	Since     time.Time `json:"since"`
}

// An MCPApp is a program whose set-up Otomo knows.
type MCPApp struct {
	ID    string `json:"id"`
	Title string `json:"title"`
}

// An MCPSetup names a set-up. Only the one for HTTP holds the token.
type MCPSetup struct {
	Client string `json:"client"`
	HTTP   bool   `json:"http,omitempty"`
}

// MCPCopied tells the user what to do with what was copied.
type MCPCopied struct {
	Message string `json:"message"`
}
