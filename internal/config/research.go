package config

// Research holds the [research] keys.
type Research struct {
	UseModel     bool   `toml:"use_model"`
	Model        string `toml:"model"`
	RunsPerDay   int    `toml:"runs_per_day"`
	WeightPerDay int    `toml:"weight_per_day"`
}

func defaultResearch() Research { return Research{UseModel: true, RunsPerDay: 24, WeightPerDay: 48} }

func (r Research) validate() (key, problem string) {
	return outOfBounds(bound{"research.runs_per_day", r.RunsPerDay, 1, 400}, bound{"research.weight_per_day", r.WeightPerDay, 4, 1600})
}
