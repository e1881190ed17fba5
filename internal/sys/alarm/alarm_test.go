package alarm_test

import (
	"testing"
	"time"

	"otomo/internal/sys/alarm"
	"otomo/internal/testenv"
)

func TestAnAlarmRingsForTheLatestTimeSetAndNeverEarly(t *testing.T) {
	bell, err := alarm.New()
	testenv.Must(t, err)
	defer bell.Close()
	now := alarm.Clock()
	for _, away := range []time.Duration{-time.Hour, 20 * time.Millisecond} {
		at := now().Add(away)
		testenv.Must(t, bell.Set(at.AddDate(1, 0, 0)))
		testenv.Must(t, bell.Set(at))
		if <-bell.Rings(); now().Before(at) {
			t.Errorf("it rang before %v", at)
		}
	}
}
