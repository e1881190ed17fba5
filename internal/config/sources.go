package config

// Sources holds the [sources] keys.
type Sources struct {
	BatteryLowPercent int `toml:"battery_low_percent"`
	DiskFullPercent   int `toml:"disk_full_percent"`
}

func defaultSources() Sources { return Sources{BatteryLowPercent: 20, DiskFullPercent: 85} }

func (s Sources) validate() (key, problem string) {
	return outOfBounds(
		bound{"sources.battery_low_percent", s.BatteryLowPercent, 10, 90},
		bound{"sources.disk_full_percent", s.DiskFullPercent, 10, 95},
	)
}
