package commands

import (
	"context"
	"encoding/json"
	"strings"
	"sync"

	"otomo/internal/gate"
	"otomo/internal/tools"
)

const probeTimeoutMS = 8000

func (cs *Commands) planStatus(ctx context.Context, c *gate.Caller, _ struct{}) (*tools.Step, error) {
	if _, err := cs.omarchy.Registry(ctx); err != nil {
		return nil, err
	}
	return &tools.Step{
		Action: gate.Action{Effect: gate.Read, Summary: "Read the system's status"},
		Run:    func(ctx context.Context) (*tools.Result, error) { return cs.status(ctx, c), ctx.Err() },
	}, nil
}

func (cs *Commands) status(ctx context.Context, c *gate.Caller) *tools.Result {
	probes := []struct{ field, route, output string }{
		{field: "cpu_and_memory", route: "system stats"},
		{field: "battery", route: "battery status --shell"},
		{field: "network", route: "network status"},
		{field: "theme", route: "theme current"},
		{field: "background", route: "theme bg current"},
		{field: "idle", route: "toggle idle status"},
		{field: "font", route: "font current"},
		{field: "monitor", route: "monitor state"},
	}
	var wg sync.WaitGroup
	for i := range probes {
		wg.Go(func() { probes[i].output = cs.probe(ctx, c, probes[i].route) })
	}
	wg.Wait()
	status := map[string]any{}
	result := &tools.Result{Data: status}
	for _, p := range probes {
		status[p.field] = parseOutput(p.output)
		if p.field == "network" && p.output != "" {
			status[p.field] = named(strings.Split(p.output, "\t"), "type", "name", "signal", "frequency")
			// Whoever runs a wireless network chooses its name.
			result.Outside = strings.HasPrefix(p.output, "wifi")
		}
		// One line lists the monitors, among bare values that repeat it.
		for line := range strings.Lines(p.output) {
			if p.field == "monitor" && strings.HasPrefix(line, "[") {
				status[p.field] = parseOutput(line)
			}
		}
	}
	return result
}

// probe returns the output of a route that only reads and is not denied, or "".
func (cs *Commands) probe(ctx context.Context, c *gate.Caller, route string) string {
	step, err := cs.plan(ctx, c, strings.Fields(route), options{timeoutMS: probeTimeoutMS})
	if err != nil || step.Effect != gate.Read || cs.box.Gate.Forecast(step.Action).Refusal != nil {
		return ""
	}
	result, err := step.Run(ctx)
	if err != nil || result.Failed {
		return ""
	}
	return strings.TrimSpace(result.Data.(*execution).Stdout)
}

// parseOutput reads JSON, lines of tab-separated pairs, or else plain text.
func parseOutput(output string) any {
	if output == "" {
		return nil
	}
	if strings.ContainsAny(output[:1], "{[") && json.Valid([]byte(output)) {
		return json.RawMessage(output)
	}
	pairs := map[string]string{}
	for line := range strings.Lines(output) {
		key, value, ok := strings.Cut(line, "\t")
		if !ok {
			return output
		}
		pairs[key] = strings.TrimSpace(value)
	}
	return pairs
}

func named(values []string, names ...string) map[string]string {
	fields := map[string]string{}
	for i, value := range values[:min(len(values), len(names))] {
		fields[names[i]] = value
	}
	return fields
}
