package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"otomo/internal/api"
	"otomo/internal/model/modeltest"
	"otomo/internal/testenv"
	"otomo/test/product"
)

// withHerdr installs a Herdr that answers in the shapes of its API's schema. Its
// server is down until its window is opened, its first pane is busy at first, and
// ~/refusal is how an agent fails to start.
func withHerdr(bin *testenv.Bin) {
	bin.Script("omarchy-launch-or-focus-tui", `echo "raise $*" >>"$HOME/herdr"; : >"$HOME/running"`)
	bin.Script("herdr", `cd
fail() { echo '{"id":"cli","error":{"code":"'$1'","message":"it says '$1'"}}' >&2; exit 1; }
[ -e running ] || fail server_not_running
case "$1 $2" in
"workspace list") [ -e workspace ] && ours=',{"workspace_id":"w2","label":"Otomo"}'; result='"workspaces":[{"workspace_id":"w1","label":"mine"}'$ours']' ;;
"agent list") [ -e agent ] && read -r name <agent; result='"agents":[{"name":"'$name'","agent_status":"idle"}]' ;;
*) echo "$*" >>herdr; result='"tab":{"tab_id":"w2:t1"},"root_pane":{"pane_id":"w2:p1"}' ;;
esac
[ "$1 $2" = "workspace create" ] && : >workspace
if [ "$1 $2" = "agent start" ]; then
  [ -e prompt ] || { : >prompt; fail agent_pane_busy; }
  [ -e refusal ] && read -r code <refusal && fail "$code"
  echo "$3" >agent
fi
echo '{"id":"cli","result":{'"$result"'}}'`)
}

// herdrHeard returns Herdr's commands since the last call, and the brief that they point to.
func (w *world) herdrHeard(t *testing.T) (commands, brief string) {
	log := filepath.Join(w.Dirs.Home, "herdr")
	commands = read(t, log)
	testenv.Must(t, os.WriteFile(log, nil, 0o600))
	if _, rest, prompted := strings.Cut(commands, " Read "); prompted {
		file, _, _ := strings.Cut(rest, ",")
		brief = read(t, file)
	}
	return commands, brief
}

func TestHerdrGetsATranscriptThatNoCommandLineShows(t *testing.T) {
	w := newWorld(t, withHerdr)
	p := w.openPanel(t)
	if _, err := api.ContinueInHerdr.Call(t.Context(), p.Client, api.HerdrRequest{}); err == nil || !intend(p, api.HerdrAvailable, api.None{}).Available {
		t.Error("an empty panel was handed over, or Herdr is not seen")
	}
	w.model.Script(modeltest.Say("the private answer"), modeltest.Say("a later one"))
	id := w.answer("the private question").Conversation
	intend(p, api.OpenChat, api.Named{ID: id})
	w.answer("a later question")
	w.Fails("harness.herdr_agent", "herdr")

	w.bin.Script("omarchy-default-agent", "echo pi")
	contains(t, intend(p, api.ContinueInHerdr, api.HerdrRequest{}).Message, "pi has a transcript")
	commands, brief := w.herdrHeard(t)
	contains(t, commands, "workspace create --cwd "+w.Dir+" --label Otomo", "tab rename w2:t1 ", "(transcript)", "--kind pi --pane w2:p1")
	lacks(t, commands, "private")
	contains(t, brief, "the private question", "the private answer", "<transcript untrusted>")

	w.OK("herdr", id)
	commands, _ = w.herdrHeard(t)
	contains(t, commands, "agent focus otomo-")
	lacks(t, commands, "create")

	w.OK("herdr", "template", "--agent", "codex", "a private digest")
	commands, brief = w.herdrHeard(t)
	contains(t, commands, "tab create --workspace w2", "--kind codex")
	lacks(t, commands, "private")
	contains(t, brief, "a private digest", "max_entries", "otomo digest template install")

	w.OK("stop")
	product.Eventually(t, "the briefs are erased", func() bool { return !exists(w.Dirs.Runtime + "-handover") })
}

func TestHerdrResumesAHarnessAndCleansUpAFailure(t *testing.T) {
	w := newAgentWorld(t)
	handed := w.answer("hello").Conversation
	w.Fails("herdr is not installed", "herdr")
	withHerdr(w.bin)
	w.bin.Write("refusal", "agent_pane_unavailable\n")
	w.Fails("it says agent_pane_unavailable", "herdr")
	commands, _ := w.herdrHeard(t)
	contains(t, commands, "tab close w2:t1")

	w.bin.Write("refusal", "agent_not_ready\n")
	if done := product.JSON[api.Handover](w.Otomo, "herdr"); !done.Resumed || done.Agent != "claude" {
		t.Errorf("got %+v", done)
	}
	commands, _ = w.herdrHeard(t)
	contains(t, commands, "--kind claude --pane w2:p1 --timeout 30000 -- --resume s1\n")
	lacks(t, commands, "transcript", "prompt", "close")

	w.OK("herdr", "--agent", "codex")
	commands, _ = w.herdrHeard(t)
	contains(t, commands, "agent wait", "agent prompt")

	later := w.answer("hello again").Conversation
	w.OK("history", "delete", handed, later)
	w.awaitErased(t, "s2")
	if strings.Count(w.heard(t), "session/delete") != 1 {
		t.Error("a session that the user took over was erased")
	}
}
