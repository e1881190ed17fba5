package mcp

// note completes a tool's description. The assistant's own are cut to fit its
// first request, and it has instructions that a client may never show its model.
func note(tool string) string {
	switch tool {
	case "omarchy_search_commands":
		return " Each result gives its route, arguments and examples, and says whether it is runnable and whether it asks the user first."
	case "omarchy_run":
		return " Find the route with omarchy_search_commands, and give each argument as one item of args." +
			" Launchers and menus are left running (detached) unless detach is false; other commands are ended after timeout_ms." +
			" A weighty command waits for the user's approval, and one that needs root is refused."
	case "omarchy_shell_call":
		return " Give args as strings, in the order of its signature."
	case "omarchy_theme":
		return " set takes a name from list, in any case; with none, the user picks one if the client can ask."
	case "omarchy_audio":
		return " Over MCP, volume with no level raises it; status reads it."
	case "omarchy_launch":
		return " A URL, or a program for the terminal, waits for the user's approval. For other apps use launch_app."
	case "omarchy_desktop_state":
		return " Each window's address names it to the window, wait_for and screenshot tools."
	case "window":
		return " Name it by app, or by its address from omarchy_desktop_state. close waits for the user's approval."
	case "launch_app":
		return " find_apps gives the names. With args, or in a terminal, it may wait for the user's approval."
	case "remember":
		return " It belongs to the project that you work in, unless scope is personal. The user is asked first."
	}
	return ""
}
