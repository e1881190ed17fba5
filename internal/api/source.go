package api

import "time"

// SourcesTopic is the [Changed] topic of the digest's sources.
const SourcesTopic = "sources"

// The methods of the digest's sources.
const (
	ListSources Method[None, []Source]     = "source.list"
	GetSource   Method[SourceName, Source] = "source.get"
	// CheckSource tries a source, on or off, and changes nothing.
	CheckSource       Method[SourceName, Message]   = "source.check"
	SyncSource        Method[SourceName, Source]    = "source.sync"
	SwitchSource      Method[SourceSwitch, Source]  = "source.switch"
	SetSourceField    Method[SourceValue, Source]   = "source.set"
	AddSourceAddress  Method[SourceAddress, Source] = "source.address.add"
	DropSourceAddress Method[SourceAddress, Source] = "source.address.remove"

	// BuildConnector prepares a handoff, which [DigestSend] confirms.
	BuildConnector    Method[ConnectorWish, Handoff]           = "connector.build"
	ValidateConnector Method[ConnectorFolder, ConnectorReport] = "connector.validate"
	DeleteConnector   Method[SourceName, Message]              = "connector.delete"
	GetConnectorSkill Method[None, ConnectorSkill]             = "connector.skill"
	SetConnectorSkill Method[ConnectorSkill, Message]          = "connector.skill.set"
)

// A SourceGroup says where a source comes from.
type SourceGroup string

// The groups.
const (
	NativeSource  SourceGroup = "native"
	BundledSource SourceGroup = "bundled"
	CustomSource  SourceGroup = "custom"
)

// A SourceHealth says how a source stands.
type SourceHealth string

// The states of a source.
const (
	SourceOff      SourceHealth = "off"
	SourceChecking SourceHealth = "checking"
	SourceOK       SourceHealth = "ok"
	SourceFailed   SourceHealth = "failed"
)

// A Source feeds the digest. All its text is plain, and may come from outside.
type Source struct {
	Name        string       `json:"name"`
	Title       string       `json:"title"`
	Description string       `json:"description"`
	Group       SourceGroup  `json:"group"`
	Enabled     bool         `json:"enabled"`
	Health      SourceHealth `json:"health"`
	// Status is what the last sync found or why it failed, or what setup is missing.
	Status string `json:"status,omitempty"`
	// Synced is when a sync last succeeded, since the daemon started.
	Synced      time.Time        `json:"synced,omitzero"`
	Categories  []SourceCategory `json:"categories"`
	Permissions []string         `json:"permissions"`
	Fields      []SourceField    `json:"fields,omitempty"`
	// Takes names what [AddSourceAddress] adds, such as "feed". It is empty for most.
	Takes     string          `json:"takes,omitempty"`
	Addresses []ListedAddress `json:"addresses,omitempty"`
}

// A SourceCategory is one kind of thing that a source reports.
type SourceCategory struct {
	ID          string `json:"id"`
	Label       string `json:"label"`
	Description string `json:"description,omitempty"`
	On          bool   `json:"on"`
}

// A SourceField is something that a connector must be told.
type SourceField struct {
	ID       string `json:"id"`
	Label    string `json:"label"`
	Help     string `json:"help,omitempty"`
	Secret   bool   `json:"secret,omitempty"`
	Optional bool   `json:"optional,omitempty"`
	// Host is set when the value names a host that the connector may call.
	Host bool `json:"host,omitempty"`
	// Set reports that it has a value. Value is never a secret's.
	Set   bool   `json:"set"`
	Value string `json:"value,omitempty"`
}

// A ListedAddress stands for a feed or a calendar, whose address may be a secret.
type ListedAddress struct {
	ID    string `json:"id"`
	Label string `json:"label"`
	// Where is its host, or its path on this machine.
	Where string `json:"where"`
}

// A SourceName names a source.
type SourceName struct {
	Name string `json:"name"`
}

// A SourceSwitch switches a source, or with Category one of its categories.
type SourceSwitch struct {
	Name     string `json:"name"`
	Category string `json:"category,omitempty"`
	On       bool   `json:"on"`
}

// A SourceValue sets a field. An empty Value clears it.
type SourceValue struct {
	Name  string `json:"name"`
	Field string `json:"field"`
	Value string `json:"value"`
}

// A SourceAddress is a URL or a path to add, or the id or label of one to remove.
type SourceAddress struct {
	Name    string `json:"name"`
	Address string `json:"address"`
}

// A ConnectorWish describes the connector that the user wants.
type ConnectorWish struct {
	Text string `json:"text"`
}

// A ConnectorFolder is a package to validate, and with Install to install.
type ConnectorFolder struct {
	Path    string `json:"path"`
	Install bool   `json:"install,omitempty"`
}

// A ConnectorReport says what a valid package passed.
type ConnectorReport struct {
	Name        string   `json:"name"`
	Passed      []string `json:"passed"`
	Permissions []string `json:"permissions"`
	Installed   bool     `json:"installed"`
}

// ConnectorSkill says whether coding agents have the authoring skill.
type ConnectorSkill struct {
	Installed bool `json:"installed"`
}
