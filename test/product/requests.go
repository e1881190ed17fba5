package product

// A Request is an everyday question, and the call that a model makes for it.
type Request struct{ Question, Tool, Args string }

// OrdinaryRequests lists ten that must raise no approval. They need an installed
// app, an open window, and a todo.txt in the working folder.
func OrdinaryRequests(app, window string) []Request {
	return []Request{
		{"use the nord theme", "omarchy_theme", `{"action":"set","name":"nord"}`},
		{"volume to 30", "omarchy_audio", `{"level":"30"}`},
		{"move that window to workspace 2", "window", `{"action":"move","window":"` + window + `","workspace":"2"}`},
		{"open wikipedia.example", "omarchy_launch", `{"what":"browser","target":"https://wikipedia.example"}`},
		{"start " + app, "launch_app", `{"app":"` + app + `"}`},
		{"remind me of the oven in 20 minutes", "omarchy_run", `{"route":"omarchy reminder","args":["20","Check the oven"]}`},
		{"remember that I take tea black", "remember", `{"text":"Takes tea black"}`},
		{"what is on my to-do list?", "read_file", `{"path":"todo.txt"}`},
		{"how full is my disk?", "run_shell", `{"command":"df -h"}`},
		{"what is playing?", "omarchy_media", `{}`},
	}
}
