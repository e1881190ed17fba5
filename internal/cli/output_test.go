package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"otomo/internal/kit/output"
	"otomo/internal/testenv"
)

func TestOutputPrintsTheWholeAndTheSavings(t *testing.T) {
	dirs := testenv.NewBin(t).Dirs()
	whole := strings.Repeat("1%\r\n", 500)
	id, err := output.New(dirs.State).Save("make check", whole, whole[:200])
	testenv.Must(t, err)
	defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
	for _, step := range []struct {
		args string
		json bool
		want string
	}{
		{id, false, whole},
		{id, true, `"text": "1%\r\n`},
		{"", false, "2.0 KB to 0.2 KB, 90% saved  make check"},
		{"", true, `"outputs": 1`},
		{"--clear " + id, false, "takes no id"},
		{"--clear", false, ""},
		{id, false, "there is no output " + id},
		{"", false, "No output has been folded yet"},
	} {
		os.Stdout, err = os.Create(filepath.Join(dirs.Home, "stdout"))
		testenv.Must(t, err)
		cmd := (&app{dirs: dirs, json: step.json}).outputCommand()
		cmd.SetErr(os.Stdout)
		cmd.SetArgs(strings.Fields(step.args))
		_ = cmd.Execute() // It prints its error.
		testenv.Must(t, os.Stdout.Close())
		if got, _ := os.ReadFile(os.Stdout.Name()); !strings.Contains(string(got), step.want) {
			t.Errorf("output %s printed %q, want %q", step.args, got, step.want)
		}
	}
}
