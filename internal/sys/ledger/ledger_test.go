package ledger

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"otomo/internal/testenv"
)

var (
	lua    = Comment{Open: "--"}
	force  = Options{Force: true}
	remove = Options{Remove: true}
)

type bench struct {
	*testing.T
	ledger     *Ledger
	home, root string
}

func newBench(t *testing.T) *bench {
	bin := testenv.NewBin(t)
	return &bench{t, New(bin.Runtime), bin.Home, filepath.Join(bin.Home, "app")}
}

func (b *bench) write(name, text string) {
	b.Helper()
	testenv.Must(b, store(filepath.Join(b.root, name), content{}.with(text)))
}

func (b *bench) read(name string) string {
	b.Helper()
	c, err := load(filepath.Join(b.root, name))
	testenv.Must(b, err)
	return c.text
}

func (b *bench) plan(opts Options, items ...Item) *Plan {
	b.Helper()
	plan, err := b.ledger.Plan(opts, Set{Name: "test", Root: b.root, Items: items})
	testenv.Must(b, err)
	return plan
}

// do applies a plan whose actions, joined by spaces, must be want.
func (b *bench) do(want string, opts Options, items ...Item) []Change {
	b.Helper()
	plan := b.plan(opts, items...)
	var actions []string
	for _, c := range plan.Changes {
		actions = append(actions, string(c.Action))
	}
	if got := strings.Join(actions, " "); got != want {
		b.Fatalf("got %q, want %q: %+v", got, want, plan.Changes)
	}
	testenv.Must(b, plan.Apply())
	return plan.Changes
}

func (b *bench) holds(name, want string) {
	b.Helper()
	if got := b.read(name); got != want {
		b.Fatalf("%s holds %q, want %q", name, got, want)
	}
}

// unchanged returns a check that the home is again as it is now.
func (b *bench) unchanged() func() {
	before := testenv.Tree(b, b.home)
	return func() {
		b.Helper()
		if after := testenv.Tree(b, b.home); !maps.Equal(before, after) {
			b.Fatalf("before: %q\nafter:  %q", before, after)
		}
	}
}

func hooks(version string, events ...string) Item {
	e := Entries{Mark: "otomo hook"}
	for _, event := range events {
		e.Entries = append(e.Entries, Entry{[]string{"hooks", event}, map[string]string{"command": "otomo hook " + version}})
	}
	return Item{"settings.json", e}
}

func everything(version string) []Item {
	return []Item{
		{"deep/er/ours", File(version)},
		{"only/" + version, File("x")},
		{"link", Link("/bin/" + version)},
		{"keys.lua", Block{Comment: lua, Lines: []string{version}}},
		hooks(version, "Stop", version),
	}
}

func TestAnInstallIsRepeatedUpdatedAndUndone(t *testing.T) {
	b := newBench(t)
	check := b.unchanged()
	b.plan(Options{}, everything("one")...)
	check()
	b.do("create create create create create", Options{}, everything("one")...)
	b.do("unchanged unchanged unchanged unchanged unchanged", Options{}, everything("one")...)
	b.do("update create update update update remove", Options{}, everything("two")...)
	for path, text := range testenv.Tree(t, b.root) {
		if strings.Contains(path+text, "one") {
			t.Errorf("%s is left from the old version: %s", path, text)
		}
	}
	b.do("remove remove remove remove remove", remove)
	check()
}

func TestTheUsersEditsAreKeptUnlessForced(t *testing.T) {
	for _, c := range []struct {
		one, two Item
	}{
		{Item{"f", File("one")}, Item{"f", File("two")}},
		{Item{"f", Block{Comment: lua, Lines: []string{"one"}}}, Item{"f", Block{Comment: lua, Lines: []string{"two"}}}},
		{hooks("one", "Stop"), hooks("two", "Stop")},
	} {
		b := newBench(t)
		b.do("create", Options{}, c.one)
		mine := strings.Replace(b.read(c.one.Path), "one", "mine", 1)
		b.write(c.one.Path, mine)
		b.do("keep", Options{}, c.two)
		b.do("keep", remove)
		b.holds(c.one.Path, mine)
		saved, err := load(b.do("update", force, c.two)[0].Backup)
		if err != nil || saved.text != mine || !strings.Contains(b.read(c.one.Path), "two") {
			t.Errorf("the backup holds %q (%v), and the file %q", saved.text, err, b.read(c.one.Path))
		}
	}
}

func TestWhatWasForcedAsideComesBack(t *testing.T) {
	b := newBench(t)
	testenv.Must(t, store(b.root+"/private", content{0o600, "theirs"}))
	b.write("../dotfiles/f", "managed")
	testenv.Must(t, os.Symlink("../dotfiles/f", b.root+"/linked"))
	check := b.unchanged()
	items := []Item{{"private", File("ours")}, {"linked", File("ours")}}
	b.do("keep keep", Options{}, items...)
	b.do("", Options{Remove: true, Force: true}, items...)
	b.do("update update", force, items...)
	b.holds("../dotfiles/f", "managed")
	b.do("update update", remove)
	check()
}

func TestAStarterBecomesTheUsers(t *testing.T) {
	b, item := newBench(t), Item{"config", Starter("start")}
	b.do("create", Options{}, item)
	b.write("config", "mine")
	b.do("unchanged", force, item)
	b.do("", Options{Remove: true, Force: true}, item)
	b.holds("config", "mine")
}

func TestNoLinkIsFollowedOutOfTheRoot(t *testing.T) {
	b := newBench(t)
	b.write("../app2/settings.json", "{}")
	b.write("real/keys.lua", "")
	for link, target := range map[string]string{"settings.json": "../app2/settings.json", "deep": "../app2", "only": "nowhere", "keys.lua": "real/keys.lua"} {
		testenv.Must(t, os.Symlink(target, filepath.Join(b.root, link)))
	}
	check := b.unchanged()
	changes := b.do("skip skip create update skip skip", force, append(everything("one"), Item{"../up", File("x")})...)
	if c := changes[4]; !strings.Contains(c.Reason, "dotfile manager") || !strings.Contains(c.ByHand, "otomo hook one") {
		t.Errorf("the skip is not explained: %+v", c)
	}
	if !strings.Contains(b.read("real/keys.lua"), "one") {
		t.Error("a link within the root was not followed")
	}
	b.do("remove update", remove)
	check()
}

func TestARootMayBeALink(t *testing.T) {
	b := newBench(t)
	b.write("../dotfiles/keys.lua", "mine\n")
	testenv.Must(t, os.Symlink("dotfiles", b.root))
	check := b.unchanged()
	b.do("create create create update create", Options{}, everything("one")...)
	b.do("remove remove remove update remove", remove)
	check()
}

func TestAFileThatCannotBeMergedWithIsLeftAlone(t *testing.T) {
	block := Item{"f", Block{Comment: lua, Lines: []string{"x"}}}
	for _, c := range []struct {
		item       Item
		text, want string
	}{
		{hooks("1", "Stop"), "{\n\"a\": 1,\n}", "line 3 is not valid JSON"},
		{hooks("1", "Stop"), "\xff\xfe{\x00}\x00", "not UTF-8"},
		{hooks("1", "Stop"), "[]", "not a JSON object"},
		{hooks("1", "Stop"), "null", "not a JSON object"},
		{hooks("1", "Stop"), `{"hooks": []}`, "hooks is not an object"},
		{hooks("1", "Stop"), `{"hooks": {"Stop": "x"}}`, "hooks.Stop is not a list"},
		{block, "-- BEGIN OTOMO\nmine\n", "not one pair"},
		{block, "\xff\xfea\x00", "not UTF-8"},
		{block, strings.Repeat("\n", maxFile+1), "larger than 16 MiB"},
	} {
		b := newBench(t)
		b.write(c.item.Path, c.text)
		check := b.unchanged()
		if reason := b.do("skip", force, c.item)[0].Reason; !strings.Contains(reason, c.want) {
			t.Errorf("got %q, want %q", reason, c.want)
		}
		check()
	}
}

func TestLaterEditsRoundOurPartSurviveAnUninstall(t *testing.T) {
	b := newBench(t)
	b.write("keys.lua", "first")
	b.do("update create", Options{}, everything("one")[3:]...)
	b.write("keys.lua", b.read("keys.lua")+"last\n")
	b.write("settings.json", `{"theme":"dark","hooks":{"one":[{"command":"otomo hook one"}],"Stop":[{"command":"otomo hook one"},{"command":"mine"}]}}`)
	b.do("unchanged unchanged", Options{}, everything("one")[3:]...)
	b.do("update update", remove)
	b.holds("keys.lua", "first\nlast\n")
	b.holds("settings.json", `{"theme":"dark","hooks":{"Stop":[{"command":"mine"}]}}`)
}

func TestLinesComeAndGoBesideTheUsers(t *testing.T) {
	b := newBench(t)
	block := func(lines ...string) Item { return Item{"f", Block{Comment: lua, Lines: lines, Linewise: true}} }
	b.do("create", Options{}, block("old", "stays"))
	b.write("f", strings.Replace(b.read("f"), "old\n", "old\nmine\n", 1))
	b.do("update", Options{}, block("stays", "new"))
	b.holds("f", "-- BEGIN OTOMO\nmine\nstays\nnew\n-- END OTOMO\n")
	if saved, _ := load(b.do("remove", remove)[0].Backup); !strings.Contains(saved.text, "mine") {
		t.Error("the user's line has no backup")
	}
}

func TestALostLedgerStillUninstalls(t *testing.T) {
	b := newBench(t)
	b.do("create create create create create", Options{}, everything("one")...)
	testenv.Must(t, os.WriteFile(b.ledger.file(), []byte("{"), 0o600))
	if _, err := b.ledger.Plan(remove); err == nil || !strings.Contains(err.Error(), "move it aside") {
		t.Fatalf("got %v", err)
	}
	testenv.Must(t, os.Remove(b.ledger.file()))
	b.do("remove remove remove update update", remove, everything("one")...)
}

func TestAStalePlanWritesNothing(t *testing.T) {
	b := newBench(t)
	plan := b.plan(Options{}, everything("one")...)
	b.write("settings.json", "{}")
	defer b.unchanged()()
	if err := plan.Apply(); err == nil || !strings.Contains(err.Error(), "changed in the meantime") {
		t.Fatalf("got %v", err)
	}
}

func TestACrashAtAnyPointCanBeFinishedOrUndone(t *testing.T) {
	for done := range 7 {
		for _, finish := range []bool{false, true} {
			b := newBench(t)
			b.write("settings.json", "{\"mine\": 1}\n")
			check := b.unchanged()
			b.do("create create create create update", Options{}, everything("one")...)

			// A write under the ledger's own file fails, and ends Apply as a crash would.
			plan := b.plan(Options{}, everything("two")...)
			plan.writes = append(plan.writes[:done], write{path: b.root + "/x", backup: b.ledger.file() + "/x"})
			if plan.Apply() == nil {
				t.Fatal("the plan was not interrupted")
			}
			b.write(".otomo-123", "half a file")

			if finish {
				plan = b.plan(Options{}, everything("two")...)
				testenv.Must(t, plan.Apply())
				b.do("unchanged unchanged unchanged unchanged unchanged", Options{}, everything("two")...)
			}
			testenv.Must(t, b.plan(remove).Apply())
			check()
		}
	}
}

func TestARevertedPlanLeavesNoTrace(t *testing.T) {
	b := newBench(t)
	defer b.unchanged()()
	plan := b.plan(Options{}, everything("one")...)
	testenv.Must(t, plan.Apply())
	testenv.Must(t, plan.Revert())
	if sets, _ := b.ledger.Installed(""); len(sets) > 0 {
		t.Errorf("still recorded: %v", sets)
	}
}

func pick(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

// randomJSON writes an object as untidily as JSON allows.
func randomJSON(r *rand.Rand, depth int) string {
	gap := func() string { return pick(r, "", "", " ", "\n", "\n  ", "\r\n\t", "\n\n    ") }
	var parts []string
	for range r.IntN(4) {
		value := pick(r, "1.50", `"}\"\u00e9,"`, "null", "[ ]", `{"x":[1]}`)
		if depth < 2 {
			key := pick(r, "a", "b")
			if r.IntN(2) == 0 {
				key, value = []string{"hooks", pick(r, "Stop", "one")}[depth], randomJSON(r, depth+1)
			}
			value = fmt.Sprintf("%q%s:%s%s", key, gap(), gap(), value)
		}
		parts = append(parts, gap()+value+gap())
	}
	if depth == 2 {
		return "[" + strings.Join(parts, ",") + gap() + "]"
	}
	return "{" + strings.Join(parts, ",") + gap() + "}"
}

func TestAnyFileComesBackByteForByte(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		text, document := pick(r, "", bom), pick(r, "", bom)+pick(r, "", "\n")
		for range r.IntN(5) {
			text += pick(r, "line", "\n", "\r\n", " ", "-- OTOMO")
		}
		if r.IntN(10) > 0 {
			document += randomJSON(r, 0) + pick(r, "", "\n", "\r\n")
		}
		testenv.Must(t, roundTrip(t, text, false))
		testenv.Must(t, roundTrip(t, document, true))
	}
}

// roundTrip installs, updates and removes a block or entries. The error is a refusal to install.
func roundTrip(t *testing.T, original string, isJSON bool) error {
	t.Helper()
	part := func(version string) Part {
		if isJSON {
			return hooks(version, "Stop", version).Part
		}
		return Block{Comment: lua, Lines: []string{version}}
	}
	rec, now := part("one").claim(), content{}.with(original)
	for _, version := range []string{"one", "two", "two"} {
		e, err := part(version).put(now, &rec, false)
		if err != nil {
			return err
		}
		if now = e.content; !strings.Contains(now.text, version) || isJSON && !json.Valid([]byte(strings.TrimPrefix(now.text, bom))) {
			t.Fatalf("%q became %q", original, now.text)
		}
	}
	if e, err := rec.take(now, false); err != nil || e.content != now.with(original) {
		t.Fatalf("%q became %q, then %q (%v)", original, now.text, e.text, err)
	}
	return nil
}

func FuzzRoundTrip(f *testing.F) {
	f.Add("\ufeffmine\r\n-- a comment", false)
	f.Add("{\"a\": [1.5], \"hooks\": {\r\n\t\"Stop\": [ {} ], \"one\": []}}\n", true)
	f.Fuzz(func(t *testing.T, text string, isJSON bool) {
		if !strings.Contains(strings.ToLower(text), "otomo") { // else a part of it is ours
			_ = roundTrip(t, text, isJSON) // a refusal is a right answer
		}
	})
}

func TestEntriesFollowTheFilesLayout(t *testing.T) {
	b := newBench(t)
	b.write("settings.json", "{\r\n\t\"a\": 1\r\n}\r\n")
	b.do("update", Options{}, hooks("<1>", "Stop"))
	b.holds("settings.json", strings.ReplaceAll("{\n\t\"a\": 1,\n\t\"hooks\": {\n\t\t\"Stop\": [\n\t\t\t{\n\t\t\t\t\"command\": \"otomo hook <1>\"\n\t\t\t}\n\t\t]\n\t}\n}\n", "\n", "\r\n"))
}
