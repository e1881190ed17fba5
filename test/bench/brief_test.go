package bench

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"otomo/internal/digest/brief"
	"otomo/internal/digest/intake"
	"otomo/internal/testenv"
)

// flood returns n notifications whose subjects grow in number with n.
func flood(n int) []intake.Notification {
	all := make([]intake.Notification, n)
	for i := range all {
		subject := i / 20
		f := strings.Split([]string{
			fmt.Sprintf("Slack|[tarn] in #team-%d|Emeric Stahl: the graphs look calm again after rollback %d", subject, i),
			fmt.Sprintf("Slack|[tarn] from Person %d|can you look at PR %d before the planning session %d?", subject, 100+subject, subject),
			fmt.Sprintf("Chromium|Review requested|github.com\n\nFix rounding in tarn/ledger#%d", 100+subject),
			fmt.Sprintf("Chromium|Marisol Quennell|app.hey.com\n\nInvoice %d is overdue", 20000+i),
			fmt.Sprintf("Chromium|Planning session %d|calendar.google.com\n\n10:00 – 10:45", subject),
			"Slack|[tarn] in #random|Bo Lindqvist: there is cake in the kitchen",
		}[i%6], "|")
		all[i] = intake.Notification{ID: fmt.Sprint(i), App: f[0], Summary: f[1], Body: f[2]}
	}
	return all
}

// worked is [timed] by this process's CPU time, which other programs do not stretch.
func worked(b *testing.B, f func(i int)) func(int) time.Duration {
	used := func() time.Duration {
		var usage syscall.Rusage
		testenv.Must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return func(i int) time.Duration {
		before := used()
		f(i)
		return used() - before
	}
}

func BenchmarkBudgetsBrief(b *testing.B) {
	notifications := flood(5000)
	items := make([]intake.Item, len(notifications))
	median("Classify 5,000 notifications: CPU", 0, 3, worked(b, func(int) {
		for i, n := range notifications {
			items[i] = intake.Classify(n)
		}
	}))
	for _, n := range []int{500, 5000} {
		median(fmt.Sprintf("Built-in writer alone, %d items: CPU", n), float64(n)*20/500, 15, worked(b, func(int) {
			if len(brief.Write(items[:n], brief.Options{}).Sections) == 0 {
				b.Fatal("the digest is empty")
			}
		}))
	}
}
