package commands_test

import (
	"encoding/json"
	"os"
	"testing"

	"otomo/internal/desktop/omarchy"
	"otomo/internal/desktop/omarchy/omarchytest"
	"otomo/internal/tools/commands"
	"otomo/internal/tools/toolstest"
)

// BenchmarkSearch is for profiles of a whole call. test/bench has the budget.
func BenchmarkSearch(b *testing.B) {
	omarchytest.Real(b)
	bench := toolstest.New(b)
	bench.Link("jq", "sort", "cut", "dirname", "cat")
	bench.Env = append(bench.Env, "PATH="+os.Getenv("OMARCHY_PATH")+"/bin:"+bench.Dir)
	commands.Register(bench.Box, omarchy.New(bench.Runner()), nil)
	queries := []string{"make the screen warmer", "volum up", "take a screenshot", "install steam", "which font is this", "lock my computer", "battery"}
	size := 0
	search := func(i int) {
		reply := bench.Box.Call(b.Context(), bench.Caller, "omarchy_search_commands", json.RawMessage(`{"query":"`+queries[i%len(queries)]+`"}`), nil)
		if size += len(reply.JSON); reply.Problem != "" {
			b.Fatal(reply.Problem)
		}
	}
	search(0)
	for i := 0; b.Loop(); i++ {
		search(i)
	}
	b.ReportMetric(float64(size)/float64(b.N+1), "B/reply")
}
