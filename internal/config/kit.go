package config

// When a coding agent is given the project's memory.
const (
	RecallOff       = "off"
	RecallOnce      = "once"
	RecallEveryTurn = "every_turn"
)

// Kit holds the [kit] keys.
type Kit struct {
	Guard           bool   `toml:"guard"`
	SnapshotLimitMB int    `toml:"snapshot_limit_mb"`
	HardStop        bool   `toml:"hard_stop"`
	ReadOnly        bool   `toml:"read_only"`
	Trim            bool   `toml:"trim"`
	Lint            bool   `toml:"lint"`
	Remember        bool   `toml:"remember"`
	Recall          string `toml:"recall"`
}

func defaultKit() Kit {
	return Kit{Guard: true, SnapshotLimitMB: 256, HardStop: true, Trim: true, Lint: true, Remember: true, Recall: RecallOff}
}

func (k Kit) validate() (key, problem string) {
	return outOfBounds(bound{"kit.snapshot_limit_mb", k.SnapshotLimitMB, 1, 2048})
}
