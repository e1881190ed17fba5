package proc_test

import (
	"bufio"
	"fmt"
	"syscall"
	"testing"

	"otomo/internal/sys/proc"
	"otomo/internal/testenv"
)

func TestAChildAnswersWhileItRunsAndExplainsItsEnd(t *testing.T) {
	bin := testenv.NewBin(t)
	bin.Script("parrot", `read -r word; echo "$word$word"; read -r word; echo "no $word" >&2; exit 3`)
	child, err := bin.Runner().Start(t.Context(), proc.Cmd{Argv: []string{"parrot"}})
	testenv.Must(t, err)
	defer child.Stop()
	fmt.Fprintln(child.Stdin, "ha")
	if line, err := bufio.NewReader(child.Stdout).ReadString('\n'); line != "haha\n" {
		t.Errorf("%q, %v", line, err)
	}
	fmt.Fprintln(child.Stdin, "more")
	if err := child.Wait(); err == nil || err.Error() != "parrot failed: no more" {
		t.Error(err)
	}
}

func TestAStoppedChildIsGoneAndHasNotFailed(t *testing.T) {
	bin := testenv.NewBin(t)
	bin.Link("sleep")
	child, err := bin.Runner().Start(t.Context(), proc.Cmd{Argv: []string{"sleep", "1000"}})
	testenv.Must(t, err)
	child.Stop()
	if err := child.Wait(); err != nil || syscall.Kill(child.PID, 0) == nil {
		t.Errorf("it lives, or failed: %v", err)
	}
}
