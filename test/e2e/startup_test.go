package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"otomo/internal/testenv"
)

// Every linked package initialises on every hook call.
func TestPackagesDoLittleAtStartUp(t *testing.T) {
	self, err := os.Executable()
	testenv.Must(t, err)
	cmd := exec.Command(self, "--version")
	cmd.Env = append([]string{asOtomo + "=1", "GODEBUG=inittrace=1"}, testenv.NewBin(t).Env...)
	trace, err := cmd.CombinedOutput()
	testenv.Must(t, err)
	ours := 0
	for line := range strings.Lines(string(trace)) {
		var name string
		var at, took float64
		var size, allocations int
		if _, err := fmt.Sscanf(line, "init %s @%f ms, %f ms clock, %d bytes, %d allocs", &name, &at, &took, &size, &allocations); err != nil {
			continue
		}
		maxSize, maxAllocations := 128<<10, 900                                  // the HTML parser and the OpenAI SDK are the heaviest
		if strings.HasPrefix(name, "otomo") && !strings.Contains(name, "test") { // the mocks are linked only here
			maxSize, maxAllocations, ours = 4<<10, 80, ours+1
		}
		if size > maxSize || allocations > maxAllocations {
			t.Errorf("%s makes %d allocations of %d bytes at start-up; make its tables lazy, or do without it", name, allocations, size)
		}
	}
	if ours == 0 {
		t.Errorf("the trace names none of our packages:\n%s", trace)
	}
}
