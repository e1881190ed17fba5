package api

// A Section is a group of settings that a panel draws with no knowledge of them.
type Section struct {
	Title string `json:"title"`
	Rows  []Row  `json:"rows"`
}

// A Row is one setting or one button.
type Row struct {
	Label string `json:"label"`
	Help  string `json:"help,omitempty"`
	// Key is a key of config.toml, whose type decides the control. Options make it a choice.
	Key     string   `json:"key,omitempty"`
	Options []string `json:"options,omitempty"`
	// Button calls Method with Params, once the user has agreed to any Confirm.
	Button  string `json:"button,omitempty"`
	Method  string `json:"method,omitempty"`
	Params  any    `json:"params,omitempty"`
	Confirm string `json:"confirm,omitempty"`
	// Page is the page of the panel that the row leads to.
	Page string `json:"page,omitempty"`
}
