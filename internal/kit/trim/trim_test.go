package trim

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"otomo/internal/testenv"
)

// A sample is a real command's output. Its file starts with the command and the status.
type sample struct {
	name, command, output string
	failed                bool
}

func samples(t testing.TB) (all []sample) {
	files, err := filepath.Glob("testdata/*.txt")
	testenv.Must(t, err)
	for _, file := range files {
		content, err := os.ReadFile(file)
		testenv.Must(t, err)
		parts := strings.SplitN(string(content), "\n", 3)
		all = append(all, sample{filepath.Base(file), strings.TrimPrefix(parts[0], "$ "), parts[2], parts[1] != "status 0"})
	}
	if len(all) < 30 {
		t.Fatalf("there are only %d samples", len(all))
	}
	return all
}

func lines(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return r == '\n' || r == '\r' })
}

// Every sample over 1 KB counts as noisy, whatever is in it.
func TestNoisyOutputsShrinkByFourFifthsAtTheMedian(t *testing.T) {
	var savings []int
	for _, s := range samples(t) {
		if len(s.output) > 1024 {
			short, _ := Fold(s.command, s.output, s.failed)
			savings = append(savings, 100*(len(s.output)-len(short))/len(s.output))
			t.Logf("%-28s %6d to %5d bytes, %d%%", s.name, len(s.output), len(short), savings[len(savings)-1])
		}
	}
	slices.Sort(savings)
	median := savings[(len(savings)-1)/2]
	if t.Logf("the median of %d is %d%%", len(savings), median); median < 80 {
		t.Errorf("the savings are %v", savings)
	}
}

func TestEveryFailureLineOfRealOutputSurvives(t *testing.T) {
	failure := regexp.MustCompile(`(?i)\b(error|warning|fatal|panic)(\[\w+\])?:|fail|conflict|rejected|^not ok|^E\b|\*\*\*|\.\w+:\d+|` +
		`(?-i:ERROR|SKIP)|expected|actual|\sassert |want|^\s*[-+>] |^\s*\d* +\||npm error`)
	for _, s := range samples(t) {
		for _, failed := range []bool{s.failed, false} {
			short, _ := Fold(s.command, s.output, failed)
			found := 0
			for _, line := range lines(s.output) {
				if failure.MatchString(line) {
					if found++; !strings.Contains(short, line) {
						t.Errorf("%s lost %q", s.name, line)
					}
				}
			}
			if s.failed && found == 0 {
				t.Errorf("%s failed, but shows no failure to look for", s.name)
			}
		}
	}
}

func TestAPlantedDiagnosticAlwaysSurvives(t *testing.T) {
	// These may also land at the end of an unfinished line, as stderr does.
	labelled := []string{"error: disk %d is full", "fatal: early EOF %d", "main.c:%d: warning: unused", "TypeError: x%d is null", "\x1b[31merror\x1b[0m: no %d"}
	unknown := append([]string{
		"--- FAIL: TestX%d (0.00s)", "test x%d ... FAILED", "a.py::t%d FAILED [ 50%%]", "a%d.py ..F. [ 50%%]", "not ok %d - x", "  ✗ case %d",
		"exit status %d", "Segmentation fault %d", "+added %d", "-removed %d", "the moon is %d km away", "Fehler %d: 失败", "E: no package %d",
	}, labelled...)
	all := samples(t)
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 3000 {
		s := all[random.IntN(len(all))]
		at := random.IntN(len(s.output))
		at += max(0, strings.IndexAny(s.output[at:], "\r\n"))
		planted, before := fmt.Sprintf(labelled[random.IntN(len(labelled))], i), ""
		if random.IntN(3) > 0 {
			planted, before = fmt.Sprintf(unknown[random.IntN(len(unknown))], i), []string{"\n", "\r"}[random.IntN(2)]
		}
		output := s.output[:at] + before + planted + s.output[at:]
		if short, _ := Fold(s.command, output, random.IntN(2) == 0); !strings.Contains(short, planted) {
			t.Fatalf("%s lost %q after %q", s.name, planted, s.output[max(0, at-80):at]+before)
		}
	}
}

func passing(n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "=== RUN   Test%d\n--- PASS: Test%d (0.00s)\n", i, i)
	}
	return b.String()
}

func TestWhatTheAgentAskedToReadStaysWhole(t *testing.T) {
	for command, want := range map[string]bool{
		"go test -v ./...":                             true,
		"cd sub && CGO_ENABLED=0 timeout 60 go test":   true,
		"go test -run 'A|B' 2>&1 | tee log":            true,
		"sed -i s/a/b/ x.go; ./check.sh":               true,
		"cat >x_test.go <<'E'\npackage x\nE\ngo test":  true,
		"git add -A && git commit -m 'cat | grep log'": true,
		"curl -fLo x https://example.org":              true,
		"":                                             false,
		"cat test.log":                                 false,
		"make; cat <test.log":                          false,
		"go test; bash -c 'tail -n 99 log'":            false,
		"go test -v | grep PASS":                       false,
		"go test -v | ./my-filter":                     false,
		"go test && git -C sub diff":                   false,
		"git stash show -p":                            false,
		"go test -json":                                false,
		"node --test --test-reporter tap":              false,
		"docker compose logs web":                      false,
		"gh run view --log":                            false,
		"curl https://example.org/log":                 false,
		"wget -qO- https://example.org/log":            false,
		`python3 -c 'print(open("log").read())'`:       false,
		"make -n":                                      false,
	} {
		if short, folded := Fold(command, passing(40), false); folded != want || !folded && short != passing(40) {
			t.Errorf("%q: folded is %v", command, folded)
		}
	}
}

func TestFolding(t *testing.T) {
	const note = "[folded: 20 passing tests]\n"
	pass := passing(20)
	for _, tt := range []struct {
		name, output string
		failed       bool
		want         string // "" for the output unchanged
	}{
		{"what a test prints keeps its heading", pass + "=== RUN   TestX\nhello\n", false, "=== RUN   TestX\nhello\n" + note},
		{"a test that never ended is named", pass + "=== RUN   TestX", false, "=== RUN   TestX\n" + note},
		{"a failure with no message is not taken for success", pass, true, "[folded: 20 passing tests; the command failed]\n"},
		{"a failure keeps the step that it happened in", pass + "cc -c a.c\ncc -c b.c\nKilled\n", true,
			"cc -c b.c\nKilled\n[folded: 20 passing tests, 1 build step; the command failed]\n"},
		{"CRLF and colours change nothing", strings.NewReplacer("\n", "\r\n", "PASS", "\x1b[32mPASS\x1b[0m").Replace(pass), false, note},
		{"noise that a failure quotes stays", pass + "    a_test.go:3: got\n        --- PASS: TestY (0.00s)\n", false,
			"    a_test.go:3: got\n        --- PASS: TestY (0.00s)\n" + note},
		{"a diff keeps its context and repeats", pass + "@@ -1 +1 @@\n cc -c a.c\n+x\n+x\n+x\n+x\n", false, "@@ -1 +1 @@\n cc -c a.c\n+x\n+x\n+x\n+x\n" + note},
		{"coverage and skips stay", pass + "--- SKIP: TestZ (0.00s)\nok  \tx\t0.1s\tcoverage: 5.0%\n", false,
			"--- SKIP: TestZ (0.00s)\nok  \tx\t0.1s\tcoverage: 5.0%\n" + note},
		{"TAP's skips stay in any case", pass + "1..2\nok 1 # skip no disk\nok 2 - x # Todo\n", false, "1..2\nok 1 # skip no disk\nok 2 - x # Todo\n" + note},
		{"repeats are counted in place", "a\na\n" + strings.Repeat("waiting for the lock\n", 30) + "b\n", false,
			"a\na\nwaiting for the lock\n[the line above, 29 more times]\nb\n[folded: 29 repeated lines]\n"},
		{"any redrawn bar keeps its last state", strings.Repeat("step 1/9 [#  ]\rstep 5/9 [## ]\r", 20) + "step 9/9 [###]\n", false,
			"step 9/9 [###]\n[folded: 40 progress lines]\n"},
		{"ticks outside a test run stay", strings.Repeat("✓ disk is mounted\n✓ network is up\n", 20), false, ""},
		{"JSON stays", "[\n" + strings.Repeat("  0,\n", 200) + "  0\n]\n", false, ""},
		{"a small saving is not worth a note", passing(3) + strings.Repeat("x", 300), false, ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			want := tt.want
			if want == "" {
				want = tt.output
			}
			if got, folded := Fold("./check", tt.output, tt.failed); got != want || folded != (tt.want != "") {
				t.Errorf("folded is %v, and the result:\n%s", folded, got)
			}
		})
	}
}

func BenchmarkFoldMegabyte(b *testing.B) {
	var mixed strings.Builder
	for _, s := range samples(b) {
		mixed.WriteString(s.output)
	}
	for name, unit := range map[string]string{
		"tests": passing(100), "mixed": mixed.String(), "unknown": "some line of a log, with words\nand another one after it\n",
		"blanks": "test a - " + strings.Repeat(" ", 8000) + "x\n", "redrawn": "\r1%",
	} {
		output := strings.Repeat(unit, 1<<20/len(unit))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Fold("make check", output, false)
			}
		})
	}
}
