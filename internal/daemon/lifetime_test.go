package daemon

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"otomo/internal/gate/undo"
	"otomo/internal/sys/await"
	"otomo/internal/testenv"
)

// resting returns a daemon that does only its housekeeping, and the context that its exit ends.
func resting(t *testing.T, mayExit bool, features ...feature) (*daemon, context.Context) {
	bin := testenv.NewBin(t)
	d := &daemon{features: features, clients: clients{changed: await.NewSignal()}}
	var err error
	d.parts, err = assemble(t.Context(), Options{Dirs: bin.Dirs(), Environ: bin.Env})
	testenv.Must(t, err)
	t.Cleanup(d.close)
	var ctx context.Context
	ctx, d.stop = context.WithCancelCause(t.Context())
	go d.rest(ctx, mayExit)
	return d, ctx
}

func TestAnIdleDaemonExitsAfterTenMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, life := resting(t, true)
		_, busy := resting(t, true, feature{needed: func() bool { return true }})
		leave := d.clients.add()
		time.Sleep(time.Hour)
		leave()
		if time.Sleep(idleExit - time.Second); life.Err() != nil {
			t.Fatal("it exited with a client, or too soon after")
		}
		if time.Sleep(2 * time.Second); life.Err() == nil || busy.Err() != nil {
			t.Errorf("idle: %v; with background work: %v", life.Err(), busy.Err())
		}
	})
}

func TestUndoStepsExpireAfterSevenDays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, life := resting(t, false)
		testenv.Must(t, d.box.Journal.Record(life, "assistant", "turn", undo.Step{Kind: "any"}))
		for expired, wait := range []time.Duration{retention, 2 * expiryInterval} {
			time.Sleep(wait)
			if turns, err := d.box.Journal.Turns(life, "", 10); err != nil || len(turns) != 1-expired {
				t.Errorf("%v later: %v, %v", wait, turns, err)
			}
		}
	})
}
