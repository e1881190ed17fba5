// Package bench measures the built binary against its budgets. `make bench` runs it.
package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"otomo/internal/api"
	"otomo/internal/testenv"
	"otomo/test/product"
)

// binary returns the otomo that was built beside this program.
func binary(b *testing.B) string {
	self, err := os.Executable()
	testenv.Must(b, err)
	path := filepath.Join(filepath.Dir(self), "otomo")
	if _, err := os.Stat(path); err != nil {
		b.Skip("run `make bench`, which builds otomo first")
	}
	return path
}

// report prints one figure. With a budget of 0 it is for information.
func report(what string, figure, budget float64, unit string) {
	verdict := ""
	if budget > 0 {
		verdict = fmt.Sprintf("budget %g: %s", budget, map[bool]string{true: "met", false: "MISSED"}[figure <= budget])
	}
	fmt.Printf("%-62s %9.2f %-4s %s\n", what, figure, unit, verdict)
}

// median reports the median of n samples, in milliseconds.
func median(what string, budget float64, n int, sample func(i int) time.Duration) {
	samples := make([]time.Duration, n)
	for i := range samples {
		samples[i] = sample(i)
	}
	slices.Sort(samples)
	report(what, float64(samples[n/2])/float64(time.Millisecond), budget, "ms")
}

func timed(f func(i int)) func(int) time.Duration {
	return func(i int) time.Duration {
		start := time.Now()
		f(i)
		return time.Since(start)
	}
}

func mustCall[P, R any](b *testing.B, c *api.Client, method api.Method[P, R], params P) R {
	result, err := method.Call(b.Context(), c, params)
	testenv.Must(b, err)
	return result
}

func callTool(b *testing.B, c *api.Client, name, args string) {
	reply := mustCall(b, c, api.CallTool, api.ToolCall{Name: name, Args: []byte(args)})
	if reply.Step.Problem != "" {
		b.Fatalf("%s: %s", name, reply.Result)
	}
}

func proc(b *testing.B, pid int, file string) string {
	content, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	testenv.Must(b, err)
	return string(content)
}

// idle lets the daemon come to rest, and returns its process id.
func idle(o *product.Otomo) int {
	pid := product.JSON[api.Status](o, "status").PID
	time.Sleep(3 * time.Second)
	return pid
}

func residentMiB(b *testing.B, pid int) float64 {
	pages, err := strconv.ParseFloat(strings.Fields(proc(b, pid, "statm"))[1], 64)
	testenv.Must(b, err)
	return pages * float64(os.Getpagesize()) / (1 << 20)
}

// cpuPercent watches a process for ten seconds, which resolves 0.1%.
func cpuPercent(b *testing.B, pid int) float64 {
	ticks := func() (n float64) {
		for _, field := range strings.Fields(proc(b, pid, "stat"))[13:15] {
			t, err := strconv.ParseFloat(field, 64)
			testenv.Must(b, err)
			n += t
		}
		return n
	}
	before := ticks()
	time.Sleep(10 * time.Second)
	return (ticks() - before) / 10
}
