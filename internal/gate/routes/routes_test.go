package routes

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"otomo/internal/desktop/apps"
	"otomo/internal/desktop/omarchy"
	"otomo/internal/desktop/omarchy/omarchytest"
	"otomo/internal/gate"
	"otomo/internal/testenv"
)

var home = Place{Dir: "/home/u/work", Home: "/home/u"}

func fakeRegistry(t *testing.T) *omarchy.Registry {
	bin := testenv.NewBin(t)
	fake := omarchytest.Install(bin)
	fake.Add(omarchy.Command{Binary: "omarchy-future"}, "")
	fake.Add(omarchy.Command{Binary: "omarchy-future-sudo"}, "sudo true")
	fake.Add(omarchy.Command{Binary: "omarchy-future-install"}, "omarchy-pkg-add x")
	fake.Add(omarchy.Command{Binary: "omarchy-version"}, "pkexec true")
	fake.Add(omarchy.Command{Binary: "omarchy-version-branch", RequiresSudo: true}, "")
	fake.Add(omarchy.Command{Binary: "omarchy-dns"}, "exec sudo true")
	fake.Add(omarchy.Command{Binary: "omarchy-clipboard-paste-text"}, "")
	registry, err := omarchy.New(bin.Runner()).Registry(t.Context())
	testenv.Must(t, err)
	return registry
}

func judge(r *omarchy.Registry, words ...string) Verdict {
	call := r.Resolve(words)
	return Judge(r, home, call.Command, call.Args)
}

func TestEffects(t *testing.T) {
	r := fakeRegistry(t)
	for want, calls := range map[gate.Effect][]string{
		gate.Read: {"theme-list", "toggle-idle|status", "dns", "shell|media|status", "shell|-q|lock|isLocked", "shell|otomo.assistant|status"},
		gate.Reversible: {
			"theme-set|nord", "audio-output-volume|-5", "toggle|bar-off|on", "reminder|5|tea|is ready", "launch-terminal",
			"launch-browser|--private|https://example.org/a?b", "launch-editor|/", "shell|media|pause", "shell|shell|toggle|omarchy.menu|{}",
			"notification-send|-u|low|Done|It cost $5 & more|-t|500",
		},
		gate.Consequential: {"reboot", "font-set|Iosevka", "toggle-idle|stay-awake", "toggle|../x|off", "reminder|clear", "launch-editor|/no/such/file", "shell|lock|lock"},
		gate.Unknown: {
			"future", "version", "theme-list|--all", "theme-set|../x", "reminder|08", "reminder|5|${TOKEN}", "reminder|5|<img src=x>",
			"audio-output-volume|+5;x", "shell|acme|run", "shell|media|status|x", "shell|otomo|assistant.status", "osd|-m|<b>x",
		},
		gate.RunsAnything: {
			"launch-terminal|htop", "launch-browser|--load-extension=x", "launch-browser|https://a.example|https://b.example",
			"launch-browser|file:///etc/passwd", "launch-browser|https://a.example/${TOKEN}", "launch-browser|https://user@a.example",
			"launch-editor|+!id", "font-set|a/e", "clipboard-paste-text|x", "shell|shell|call|omarchy.menu|runAction|id",
			"notification-send|--exec|id", "notification-send|Hi|--exec|id", "notification-send|Hi|<img src=x>", `notification-send|Hi|\074img`,
			"notification-send|--image|https://a.example|Hi", "shell|[shell,call]|x", `shell|shell|toggle|omarchy.menu|{"menu":"x"}`,
		},
		gate.Sends: {"share|clipboard", "launch-terminal|omarchy|share|clipboard"},
		gate.Root: {
			"pkg-add|x", "toggle|hybrid|gpu", "future-sudo", "future-install", "version-branch", "dns|Google",
			"launch-terminal|sh|-c|true;sudo id", "launch-terminal|omarchy-pkg-add|x",
		},
	} {
		for _, call := range calls {
			v := judge(r, strings.Split(call, "|")...)
			if v.Effect != want {
				t.Errorf("%s is %s, want %s", call, v.Effect, want)
			}
			if asks := !want.Safe(); (asks && !v.Types) != (v.Scope != nil) || asks != (v.Reason != "") {
				t.Errorf("%s has scope %v and reason %q", call, v.Scope, v.Reason)
			}
		}
	}
}

func TestAURLIsAWayOut(t *testing.T) {
	if v := judge(fakeRegistry(t), "launch-webapp", "https://Example.org/x"); v.Opens == nil || v.Opens.Host != "example.org" {
		t.Errorf("it opens %v", v.Opens)
	}
}

func TestPlainTextAlwaysFits(t *testing.T) {
	pieces := []string{"-", "--exec", "<", "img", `\`, "074", "$", "{", "HOME", " ", "\n", "\x00", "\x1b", "\u202e", "é", "\xff"}
	random, s := rand.New(rand.NewPCG(1, 2)), newShape("<text>")
	for range 2000 {
		var given strings.Builder
		for range random.IntN(6) {
			given.WriteString(pieces[random.IntN(len(pieces))])
		}
		plain := Plain(given.String())
		if _, ok := s.match([]string{plain}); !ok && plain != "" {
			t.Fatalf("%q became %q", given.String(), plain)
		}
	}
	if ordinary := "Tea at 5 - bring £3 & a cup, O'Neil"; Plain(ordinary) != ordinary {
		t.Errorf("ordinary text became %q", Plain(ordinary))
	}
}

func TestTablesAreWellFormed(t *testing.T) {
	o := omarchy.New(testenv.NewBin(t).Runner())
	mildestFirst := []gate.Effect{gate.Read, gate.Reversible, gate.Consequential, gate.Input, gate.RunsAnything, gate.Sends, gate.Root}
	for _, table := range []map[string][]*rule{routeRules(), ipcRules()} {
		for name, rules := range table {
			worst := 0
			for i, r := range rules {
				rank, safe := slices.Index(mildestFirst, r.effect), r.effect.Safe()
				if rank < worst {
					t.Errorf("%s: %q is no effect, or follows a worse one", name, r.effect)
				}
				worst = rank
				if _, known := apps.ParseRole(string(r.opens)); !known && r.opens != "" {
					t.Errorf("%s: %q is no role", name, r.opens)
				}
				if safe == (r.reason != "") {
					t.Errorf("%s: just the lines that ask need a reason", name)
				}
				if r.shape.source != anyArguments {
					if strings.ContainsAny(strings.NewReplacer("?P<file>", "", "?P<url>", "", `<\\`, "").Replace(r.shape.pattern().String()), "<") {
						t.Errorf("%s: %q has an unknown kind", name, r.shape.source)
					}
				} else if safe || i != len(rules)-1 {
					t.Errorf("%s: * must ask, and come last", name)
				}
				for _, change := range r.changes {
					if setting := o.Setting(change.Setting); setting == nil || safe && !setting.Restorable() {
						t.Errorf("%s: %s cannot be restored", name, change.Setting)
					}
				}
			}
		}
	}
}

func TestRealScriptsRaiseNoHarmlessForm(t *testing.T) {
	for _, c := range omarchytest.Real(t).Commands {
		_, rules, _ := lookUp(c, nil)
		if rules == nil && c.Binary != omarchy.ShellBinary {
			t.Logf("%s is not reviewed", c.Route)
		}
		for _, r := range rules {
			v := Verdict{Action: gate.Action{Effect: r.effect}}
			if v.raiseForRoot(c, rules); v.Effect != r.effect && r.effect.Safe() {
				t.Errorf("%s %s no longer runs unasked: %s", c.Route, r.shape.source, v.Reason)
			} else if v.Effect != r.effect {
				t.Logf("%s is raised: %s", c.Route, v.Reason)
			}
		}
	}
}
