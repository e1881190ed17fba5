package bench

import (
	"fmt"
	"testing"
	"time"

	"otomo/internal/api"
	"otomo/test/product"
)

func BenchmarkBudgetsDigest(b *testing.B) {
	const burst, total = 10_000, 100_000
	o := newOtomo(b)
	o.OK("config", "set", "digest.use_model", "never")
	app := o.NewApp()
	o.OK("digest", "privacy", "slack", "github", "digest")
	pid := idle(o)
	report("Daemon idle, listening to notifications", residentMiB(b, pid), 40, "MiB")
	report("Daemon idle, listening to notifications: CPU", cpuPercent(b, pid), 0.1, "%")

	send := func(i int) {
		n := product.Notification{App: "Slack", Summary: fmt.Sprint("[tarn] from Person ", i%200), Body: fmt.Sprint("Can you look at step ", i, " of the roof survey before we send it?")}
		if i%4 == 0 {
			n = product.Notification{App: "Chromium", Summary: fmt.Sprint("Build failed on tarn/ledger#", i), Body: "github.com\n\nThe linter found a fault in the importer"}
		}
		app.Post(n)
	}
	lost := func(sent int) float64 {
		app.Await(o)
		return float64(sent - o.Heard("slack") - o.Heard("github"))
	}
	start, peak := time.Now(), 0.0
	for i := range burst {
		time.Sleep(time.Until(start.Add(time.Duration(i) * time.Millisecond)))
		if send(i); i%100 == 0 {
			peak = max(peak, residentMiB(b, pid))
		}
	}
	report("Burst of 10,000 notifications: rate", burst/time.Since(start).Seconds(), 0, "/s")
	report("Burst of 10,000 notifications: peak memory", peak, 60, "MiB")
	if n := lost(burst); n != 0 {
		b.Errorf("%g of the burst were lost", n)
	}
	client := o.Connect(api.Script, nil)
	median("Reading, writing and saving a digest of those 10,000", 0, 1, timed(func(int) { mustCall(b, client, api.DigestNow, api.DigestRequest{}) }))

	// The markers of Await must not push the store over its limit.
	for i := burst; i < total-100; i++ {
		if send(i); i%burst == 0 {
			app.Await(o)
		}
	}
	if n := lost(total - 100); n != 0 {
		b.Errorf("%g were lost", n)
	}
	mustCall(b, client, api.DigestNow, api.DigestRequest{})
	median("The digest's main page after that", 0, 9, timed(func(int) { mustCall(b, client, api.DigestHome, api.None{}) }))
	ask := asker(b, o)
	for i := range 1000 {
		ask(api.Question{Text: fmt.Sprint("Question number ", i), Continue: i > 0})
	}
	report("Daemon after 1,000 turns and 100,000 notifications", residentMiB(b, idle(o)), 60, "MiB")
	median("Erasing a source of 75,000", 0, 1, timed(func(int) {
		mustCall(b, client, api.DigestSetPrivacy, api.PrivacyChange{Source: "slack", Mode: api.IgnoreMode})
	}))
}
