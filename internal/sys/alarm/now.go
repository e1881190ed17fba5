package alarm

import (
	"os"
	"sync"
	"time"
)

const zoneFile = "/etc/localtime"

// Clock returns a function that reads the wall clock in the machine's zone as it
// is now. [time.Local] stays what it was when the program started, and laptops travel.
func Clock() func() time.Time {
	var mu sync.Mutex
	var loaded os.FileInfo
	zone := time.Local
	return func() time.Time {
		mu.Lock()
		defer mu.Unlock()
		_, fixed := os.LookupEnv("TZ")
		if info, err := os.Stat(zoneFile); !fixed && err == nil && !os.SameFile(info, loaded) {
			data, _ := os.ReadFile(zoneFile) // what cannot be read does not parse
			if parsed, err := time.LoadLocationFromTZData("Local", data); err == nil {
				zone, loaded = parsed, info
			}
		}
		return time.Now().Round(0).In(zone)
	}
}
