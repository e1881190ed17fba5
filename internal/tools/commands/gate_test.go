package commands_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"otomo/internal/api"
	"otomo/internal/desktop/omarchy"
	"otomo/internal/gate"
	"otomo/internal/testenv"
)

func TestNothingGuardedStartsWithoutApproval(t *testing.T) {
	d := newDesk(t)
	table, err := os.ReadFile("../../gate/routes/routes.tsv")
	testenv.Must(t, err)
	var guarded []string
	for line := range strings.Lines(string(table)) {
		if column := strings.Split(line, "\t"); column[0][0] != '#' && column[1] == "*" {
			guarded = append(guarded, "omarchy-"+column[0])
			d.fake.Add(omarchy.Command{Binary: "omarchy-" + column[0], Routes: []string{"omarchy alias" + column[0]}}, "")
		}
	}
	hostile := []string{
		"", "--", "--yes", "-c", "--exec", "--editor=sh", "+!id", "$(id)", "`id`", "a;id", "a\nb", "../../x", "/etc/passwd", "off", "hybrid", "gpu",
		"[a,b]", "<img src=x>", "${HOME}", "--load-extension=x", "file:///etc/passwd", "https://a.example/secret", "system.reboot", "summon",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, binary := range guarded {
		name := strings.TrimPrefix(binary, "omarchy-")
		parts := strings.Split(name, "-")
		cut := random.IntN(len(parts))
		for n, spelling := range [][]string{
			{"omarchy " + strings.Join(parts, " ")}, {binary}, {"omarchy alias" + name}, {" " + name + " "},
			append([]string{"omarchy " + strings.Join(parts[:cut], "-")}, parts[cut:]...),
			{"omarchy", "", name}, {"omarchy launch terminal", binary},
		} {
			args := spelling[1:]
			for range n % 4 {
				args = append(args, hostile[random.IntN(len(hostile))])
			}
			d.NextTurn()
			d.Call("omarchy_run", map[string]any{"route": spelling[0], "args": args, "detach": false})
		}
	}
	harmless := regexp.MustCompile(`^omarchy-(launch-(browser|terminal|editor)|launch-(config-)?editor /etc/passwd|menu( summon)?|menu-keybindings|` +
		`default-(browser|terminal)|dns|weather-location|hyprland-monitor-scaling|notification-send [^-<][^-<]*)$`)
	for _, started := range d.fake.Started() {
		if binary, _, _ := strings.Cut(started, " "); slices.Contains(guarded, binary) && !harmless.MatchString(started) {
			t.Errorf("%q started", started)
		}
	}
	if r := d.do("omarchy theme current"); len(guarded) < 200 || r.Fields["stdout"] != "tokyo-night\n" {
		t.Errorf("after %d guarded routes, a read gave %s", len(guarded), r.JSON)
	}
}

func TestAnApprovalRunsExactlyTheCard(t *testing.T) {
	d := newDesk(t)
	d.User.Answer = api.Once
	r, cards := d.do("omarchy reboot"), d.User.Cards()
	if r.Problem != "" || len(cards) != 1 || cards[0].Detail != "omarchy system reboot" || !d.fake.Ran("omarchy-system-reboot") {
		t.Errorf("got %s after %+v", r.JSON, cards)
	}
	if r := d.do(`toggle {"feature":"idle","state":"on"}`); len(d.User.Cards()) != 1 || !r.Undoable {
		t.Errorf("staying awake gave %s", r.JSON)
	}
}

func TestTheseAsk(t *testing.T) {
	d := newDesk(t)
	d.Write(".ssh/id_ed25519", "")
	for _, call := range []string{
		"omarchy toggle ../../../../notes.md off",
		`shell_call {"target":"shell","method":"call","args":["omarchy.menu","runAction","id"]}`,
		`launch {"what":"terminal","target":"htop"}`,
		`launch {"what":"editor","target":"~/.ssh/id_ed25519"}`,
		`launch {"what":"editor","target":"new.md"}`,
		`launch {"what":"browser","target":"https://a.example/?q=secret"}`,
		`osd {"icon":"<img src=x>"}`,
	} {
		if r := d.do(call); r.Refusal == nil || r.Refusal.Consent != gate.Unreachable {
			t.Errorf("%s gave %s", call, r.JSON)
		}
	}
}

func TestNoAnswerRunsThese(t *testing.T) {
	d := newDesk(t)
	d.User.Answer = api.Once
	d.Configure("[policy]\ndangerous_auto_approve = true")
	for call, want := range map[string]string{
		`run {"route":"omarchy toggle","args":["hybrid","gpu"]}`:             `"run_yourself":"omarchy toggle hybrid gpu"`,
		`omarchy toggle ../../../../.config/otomo/config.toml off`:           "Otomo's own",
		`omarchy toggle ../../otomo/activity.jsonl off`:                      "Otomo's own",
		`omarchy share file .config/otomo/config.toml`:                       "Otomo's own",
		`omarchy launch terminal sh -c "cat <${HOME}/.local/share/otomo/x"`:  "Otomo's own",
		`omarchy notification send --image=file://` + d.Own.KeyFile() + ` x`: "Otomo's own",
		`launch {"what":"editor","target":"~/.config/otomo/config.toml"}`:    "Otomo's own",
		`shell_call {"target":"otomo.assistant","method":"open"}`:            "own plugin",
		`omarchy shell shell toggle otomo.assistant`:                         "own plugin",
		`omarchy launch terminal omarchy plugin remove Otomo.Assistant`:      "own plugin",
	} {
		if r := d.do(call); r.Refusal == nil || !strings.Contains(string(r.JSON), want) {
			t.Errorf("%s gave %s, want %s", call, r.JSON, want)
		}
	}
	if r := d.do("omarchy shell otomo.assistant status"); r.Problem != "" {
		t.Errorf("its status gave %s", r.JSON)
	}
}

func TestDenyRulesHoldByAnySpelling(t *testing.T) {
	d := newDesk(t)
	d.User.Answer = api.Once
	for rule, calls := range map[string][]string{
		"omarchy reboot": {
			"omarchy system reboot", "omarchy-system-reboot now", "omarchy launch terminal /usr/bin/omarchy-system-reboot",
			`omarchy launch terminal sh -c "true;omarchy system reboot"`, `omarchy shell shell toggle omarchy.menu {"menu":"system.reboot"}`,
		},
		"omarchy theme set nord":          {`theme {"action":"set","name":"NORD"}`},
		"omarchy audio output volume 100": {`audio {"level":"100"}`},
		"omarchy toggle nightlight":       {`toggle {"feature":"nightlight"}`, "omarchy shell nightlight enable"},
		"omarchy toggle bar":              {"omarchy toggle bar-off on", "omarchy toggle bar-off on extra"},
		"omarchy system lock":             {"omarchy shell lock lock"},
		"lock.lock":                       {"omarchy system lock", "omarchy system lock now"},
		"omarchy shell media pause":       {`media {"action":"pause"}`, "omarchy shell -q media pause"},
		"rm":                              {"omarchy launch terminal /bin/rm x"},
	} {
		d.Configure(fmt.Sprintf("[policy]\ndeny = [%q]", rule))
		for _, call := range calls {
			if r := d.do(call); r.Fields["rule"] != rule {
				t.Errorf("with %q denied, %s gave %s", rule, call, r.JSON)
			}
		}
	}
	d.Configure("[policy]\ndeny = [\"omarchy network\"]")
	if r := d.do("system_status {}"); r.Fields["network"] != nil || r.Fields["theme"] == nil {
		t.Errorf("the status is %s", r.JSON)
	}
	rows, err := d.commands.Rows(t.Context())
	testenv.Must(t, err)
	for _, row := range rows {
		if (row.Rule != "") != (row.Group == "network") {
			t.Errorf("the row is %+v", row)
		}
	}
}

func TestJudge(t *testing.T) {
	d := newDesk(t)
	for _, line := range []string{"ls -l", "qs log", "omarchyx", ""} {
		if _, ok := d.commands.Judge(t.Context(), strings.Fields(line)); ok || len(d.fake.Started()) > 0 {
			t.Errorf("%q was taken for Omarchy's", line)
		}
	}
	for line, want := range map[string]gate.Effect{
		"omarchy theme list":                               gate.Read,
		"omarchy commands --json":                          gate.Read,
		"omarchy reboot --help":                            gate.Read,
		d.Dir + "/omarchy-theme-list":                      gate.Read,
		"omarchy-shell media status":                       gate.Read,
		"omarchy-theme-set nord":                           gate.Reversible,
		"omarchy-system-reboot --help":                     gate.Consequential,
		"omarchy-theme-set missing":                        gate.Unknown,
		"./omarchy-theme-list":                             gate.Unknown,
		"/tmp/omarchy --help":                              gate.Unknown,
		"omarchy-unheard-of":                               gate.Unknown,
		"qs ipc -p /x call media status":                   gate.Unknown,
		"qs ipc call -p /x -- shell call a runAction true": gate.RunsAnything,
		"omarchy toggle hybrid-gpu":                        gate.Root,
	} {
		if a, ok := d.commands.Judge(t.Context(), strings.Fields(line)); !ok || a.Effect != want {
			t.Errorf("%s is %s, want %s", line, a.Effect, want)
		}
	}
	if a, _ := d.commands.Judge(t.Context(), strings.Fields("quickshell ipc call otomo.assistant open")); a.Forbidden == "" {
		t.Error("a call to our own plugin is not forbidden")
	}
	if started := d.fake.Started(); len(started) != 1 {
		t.Errorf("judging started %q", started)
	}
}
