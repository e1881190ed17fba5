package config

import (
	"fmt"
	"time"
)

// The values of digest.use_model.
const (
	NoModel    = "never"
	LocalModel = "local"
	AnyModel   = "any"
)

// Digest holds the [digest] keys.
type Digest struct {
	Enabled          bool   `toml:"enabled"`
	UseModel         string `toml:"use_model"`
	Model            string `toml:"model"`
	Automatic        bool   `toml:"automatic"`
	Announce         bool   `toml:"announce"`
	MinimumItems     int    `toml:"minimum_items"`
	QuietS           int    `toml:"quiet_s"`
	ChatQuietS       int    `toml:"chat_quiet_s"`
	DailyAt          string `toml:"daily_at"`
	ReviewGapS       int    `toml:"review_gap_s"`
	ReviewsPerDay    int    `toml:"reviews_per_day"`
	KeepEvidenceDays int    `toml:"keep_evidence_days"`
}

func defaultDigest() Digest {
	return Digest{
		Enabled: true, UseModel: LocalModel, Automatic: true, Announce: true, MinimumItems: 3,
		QuietS: 45, ChatQuietS: 300, ReviewGapS: 60, ReviewsPerDay: 24, KeepEvidenceDays: 7,
	}
}

func (d Digest) validate() (key, problem string) {
	if _, err := time.Parse("15:04", d.DailyAt); d.DailyAt != "" && err != nil {
		return "digest.daily_at", fmt.Sprintf(`must be a 24-hour time such as "08:30", or empty, not %q`, d.DailyAt)
	}
	return outOfBounds(
		bound{"digest.minimum_items", d.MinimumItems, 1, 100},
		bound{"digest.quiet_s", d.QuietS, 1, 3600},
		bound{"digest.chat_quiet_s", d.ChatQuietS, 1, 3600},
		bound{"digest.review_gap_s", d.ReviewGapS, 0, 86400},
		bound{"digest.reviews_per_day", d.ReviewsPerDay, 1, 1000},
		bound{"digest.keep_evidence_days", d.KeepEvidenceDays, 1, 90},
	)
}
