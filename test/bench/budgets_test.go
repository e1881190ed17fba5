package bench

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"otomo/internal/api"
	"otomo/internal/assistant/history"
	"otomo/internal/desktop/hypr/hyprtest"
	"otomo/internal/desktop/omarchy/omarchytest"
	"otomo/internal/memory"
	"otomo/internal/model/modeltest"
	"otomo/internal/store"
	"otomo/internal/testenv"
	"otomo/test/product"
)

// newOtomo returns the binary on a mock desktop, with a model that answers at once.
func newOtomo(b *testing.B) *product.Otomo {
	bin := testenv.NewBin(b)
	omarchytest.Install(bin)
	hyprtest.Start(bin)
	bin.Bus()
	o := product.New(b, binary(b), bin.Env)
	useInstantModel(b, o)
	o.ServeMCP()
	return o
}

func useInstantModel(b *testing.B, o *product.Otomo) {
	model := httptest.NewServer(modeltest.Handler())
	b.Cleanup(model.Close)
	o.UseModel(model.URL + "/v1")
}

// asker returns a function that asks a question, and times it to the first token.
func asker(b *testing.B, o *product.Otomo) func(api.Question) time.Duration {
	var first atomic.Pointer[time.Time]
	client := o.Connect(api.Script, func(e api.Event) {
		if e.Type == api.TextEvent {
			first.CompareAndSwap(nil, new(time.Now()))
		}
	})
	return func(q api.Question) time.Duration {
		first.Store(nil)
		start := time.Now()
		if answer := mustCall(b, client, api.Ask, q); answer.Error != "" {
			b.Fatal(answer.Error)
		}
		return first.Load().Sub(start)
	}
}

func BenchmarkBudgetsStart(b *testing.B) {
	o := newOtomo(b)
	median("spawn to serving", 40, 21, func(int) time.Duration {
		cmd, start := o.Command("daemon"), time.Now()
		testenv.Must(b, cmd.Start())
		client, err := api.Dial(o.Dirs.Socket(), nil)
		for ; err != nil; client, err = api.Dial(o.Dirs.Socket(), nil) {
			time.Sleep(100 * time.Microsecond)
		}
		defer client.Close()
		mustCall(b, client, api.GetStatus, api.None{})
		took := time.Since(start)
		o.OK("stop")
		testenv.Must(b, cmd.Wait())
		return took
	})
	median("`otomo check`, whole process", 0, 51, timed(func(int) { o.OK("check", "git log --oneline | head -5") }))
}

func BenchmarkBudgetsAsk(b *testing.B) {
	o := newOtomo(b)
	median("question to first token, a daemon's first turn", 10, 15, func(int) time.Duration {
		o.OK("stop")
		return asker(b, o)(api.Question{Text: "What time is it in Tokyo?"})
	})
	ask := asker(b, o)
	median("question to first token, turns 2 to 20 of a conversation", 2.8, 19, func(int) time.Duration {
		return ask(api.Question{Text: "And in Lisbon?", Continue: true})
	})
	median("`otomo ask`, whole process", 0, 51, timed(func(int) { o.OK("ask", "hello") }))
	pid := idle(o)
	report("daemon idle, resident", residentMiB(b, pid), 40, "MiB")
	report("daemon idle, CPU", cpuPercent(b, pid), 0.1, "%")

	median("question to first token, turns 1 to 1,000 of a conversation", 0, 1000, func(i int) time.Duration {
		return ask(api.Question{Text: fmt.Sprint("Question number ", i), Continue: i > 0})
	})
	report("daemon after 1,000 turns, resident", residentMiB(b, idle(o)), 60, "MiB")

	model := modeltest.Start(b, modeltest.Say("ok"))
	o.UseModel(model.URL)
	o.OK("ask", "hello")
	report("first request, with desktop context", float64(len(model.Requests()[0].Body))/1000, 8, "KB")

	long := strings.Repeat("word ", 10_000)
	for range 5 {
		model.Script(modeltest.Say(long))
	}
	median("`otomo ask`, a 50 KB answer in 10,000 pieces", 0, 5, timed(func(int) { o.OK("ask", "at length") }))
}

func BenchmarkBudgetsSearch(b *testing.B) {
	o := newOtomo(b)
	db, err := store.Open(b.Context(), o.Dirs.Database())
	testenv.Must(b, err)
	random := rand.New(rand.NewPCG(1, 2))
	words := rand.NewZipf(random, 1.1, 1, 50_000)
	sentence := func(n int) string {
		var s bytes.Buffer
		for range n {
			fmt.Fprintf(&s, "w%dx ", words.Uint64())
		}
		return s.String()
	}
	facts, conversations := memory.New(db, nil), history.New(db)
	for i := range 100_000 {
		_, _, err := facts.Remember(b.Context(), api.Fact{Scope: api.PersonalFact, Text: sentence(15), Caller: "you"})
		testenv.Must(b, err)
		if id, m := fmt.Sprint("c", i/100), (&history.Message{Role: history.User, Text: sentence(30)}); i%100 == 0 {
			testenv.Must(b, conversations.Start(b.Context(), id, "local/mock", m, 0))
		} else {
			testenv.Must(b, conversations.Append(b.Context(), id, m))
		}
	}
	testenv.Must(b, db.Close())

	client := o.Connect(api.Script, nil)
	query := func(i int) api.Query { return api.Query{Text: sentence(1 + i%4), Limit: 20} }
	median("search of 100,000 memories", 10, 201, timed(func(i int) { mustCall(b, client, api.ListFacts, query(i)) }))
	median("search of 100,000 messages", 10, 201, timed(func(i int) { mustCall(b, client, api.SearchHistory, query(i)) }))
	ask := asker(b, o)
	median("question to first token, with those stored and history full", 0, 51, func(int) time.Duration { return ask(api.Question{Text: "hello"}) })
}

// BenchmarkDesktop runs inside the fast test desktop.
func BenchmarkDesktop(b *testing.B) {
	if _, err := os.Stat("/etc/desktop.env"); err != nil {
		b.Skip("this is not the test desktop")
	}
	o := product.New(b, binary(b), os.Environ())
	useInstantModel(b, o)
	time.Sleep(5 * time.Second) // for the shell to finish starting
	client := o.Connect(api.Script, nil)
	queries := strings.Split("make the screen warmer,volum up,take a screenshot,install steam,which font is this,lock my computer,battery", ",")
	search := func(i int) {
		callTool(b, client, "omarchy_search_commands", `{"query":"`+queries[i%len(queries)]+`"}`)
	}
	median("command search, first use (Omarchy lists its commands)", 0, 1, timed(search))
	median("command search", 1, 201, timed(search))
	median("screenshot, 1280x800, encoded", 80, 21, timed(func(int) { callTool(b, client, "omarchy_screenshot", "{}") }))
	median("run_shell `df -h`, sandboxed", 0, 21, timed(func(int) { callTool(b, client, "run_shell", `{"command":"df -h"}`) }))
	o.OK("ask", "hello")
	report("daemon idle after all that, resident", residentMiB(b, idle(o)), 40, "MiB")
}
