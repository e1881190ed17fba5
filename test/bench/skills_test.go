package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"otomo/internal/api"
	"otomo/internal/testenv"
)

func BenchmarkBudgetsSkills(b *testing.B) {
	o := newOtomo(b)
	ask := asker(b, o)
	installed := 0
	for _, n := range []int{0, 50, 500} {
		for ; installed < n; installed++ {
			dir := filepath.Join(o.Dirs.Home, ".agents/skills", fmt.Sprint("skill-", installed))
			testenv.Must(b, os.MkdirAll(dir, 0o700))
			content := "---\ndescription: " + strings.Repeat("What it is for. ", 15) + "\n---\n" + strings.Repeat("A step to take.\n", 300)
			testenv.Must(b, os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte(content), 0o600))
		}
		time.Sleep(100 * time.Millisecond) // a file that has just been written is read again
		median(fmt.Sprintf("question to first token, %d skills just changed", n), 0, 1, func(int) time.Duration { return ask(api.Question{Text: "Hello"}) })
		median(fmt.Sprintf("question to first token, %d skills", n), 0, 51, func(int) time.Duration {
			return ask(api.Question{Text: "And in Lisbon?", Continue: true})
		})
		median(fmt.Sprintf("`otomo skill list`, %d skills", n), 0, 21, timed(func(int) { o.OK("skill", "list") }))
	}
}
