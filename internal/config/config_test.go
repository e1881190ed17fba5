package config

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"otomo/internal/testenv"
)

func write(t *testing.T, source string) string {
	return testenv.Write(t, filepath.Join(t.TempDir(), "config.toml"), source)
}

func TestTheTemplateShowsEveryDefault(t *testing.T) {
	_, sections, _ := strings.Cut(template, "[assistant]")
	uncommented := "[assistant]" + regexp.MustCompile(`(?m)^# (\w+ = )`).ReplaceAllString(sections, "$1")
	got, err := parse("", []byte(uncommented))
	testenv.Must(t, err)
	for _, key := range Default().Keys() {
		have, _ := got.Get(key)
		want, _ := Default().Get(key)
		if name := key[strings.LastIndex(key, ".")+1:]; Literal(have) != Literal(want) || !strings.Contains(template, " "+name+" = ") {
			t.Errorf("%s: the template has %v, the default is %v", key, have, want)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "model = \"local/q\"\n[providers.local]\nbase_url = \"http://127.0.0.1:1/v1\"\n[policy]\ndeny = [\"omarchy system\"]\n[log]\nlevel = \"warn\"\n[voice]\nengine = \"live\"\n"
	want, err := Load(write(t, clean))
	testenv.Must(t, err)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, source := range map[string]string{
		"CRLF":     strings.ReplaceAll(clean, "\n", "\r\n"),
		"BOM":      "\ufeff" + clean,
		"UTF-16":   utf16,
		"case":     strings.NewReplacer("policy", "Policy", "deny", "DENY", "warn", "Warn", "live", "LIVE").Replace(clean),
		"blank":    strings.ReplaceAll(clean, "\n", "  \n\n\t"),
		"unended":  strings.TrimSpace(clean),
		"in a row": "model='local/q'\nproviders.local={base_url='http://127.0.0.1:1/v1'}\npolicy.deny=['omarchy system']\nlog={level='warn'}\nvoice.engine='live'",
	} {
		if got, err := Load(write(t, source)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestAFaultNamesItsLineAndCause(t *testing.T) {
	for source, want := range map[string]string{
		"\n[policy]\ndney = []":                        `line 3: unknown key "policy.dney"; did you mean "policy.deny"?`,
		"[polcy]\nask = true":                          `line 1: unknown key "polcy"; did you mean "policy"?`,
		"[log]\ndeny = []":                             `line 2: unknown key "log.deny"; did you mean "policy.deny"?`,
		"[log]\nmodel = 'a/b'":                         `did you mean "model"? It goes above the first [heading]`,
		"[providers.x]\nbaseurl = ''":                  `did you mean "providers.x.base_url"?`,
		"[policy]\ndeny = ['a']\nDeny = []":            "line 3: policy.deny is already set on line 2",
		"[policy]\ndeny = 'omarchy system'":            "line 2: policy.deny must be a list",
		"[policy]\n\nask = 'no'":                       "line 3: policy.ask must be true or false",
		"[policy]\nask = no\n":                         "line 2: ",
		"[server]\nport = 80":                          "line 2: server.port must be from 1024 to 65535, not 80",
		"\nmodel = 'gpt'":                              "line 2: model must be provider/model",
		"[digest]\nmodel = 'opnai/gpt'":                "line 2: digest.model must be provider/model",
		"[voice]\nengine = 'Cloud'":                    `line 2: voice.engine must be one of local, live, not "Cloud"`,
		"\nmodel = “a/b”":                              "line 2: has a curly quote",
		"[log]\nlevel =\u00a0'warn'":                   "line 2: has a no-break",
		"[log]\nlevel\u00a0= 'warn'":                   "line 2: has a no-break",
		"\n[providers.x]":                              "line 2: providers.x.base_url is missing",
		"[log]\nactivity_file = '../x'":                "line 2: log.activity_file must be a bare file name",
		"[providers.openai]\napi_key_env = 'sk-abcde'": "must be the name of a variable",
	} {
		if _, err := Load(write(t, source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q:\n got %v\nwant %s", source, err, want)
		}
	}
}

func TestDamagedFilesNeverPanic(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	const seed = "model='openai/a'\npolicy={deny=['a'],ask=true}\n[providers.x]\nbase_url='http://h'\n[[log]]\nlevel.a=1\n"
	for range 5000 {
		source := []byte(seed)
		for range 1 + random.IntN(3) {
			i := random.IntN(len(source))
			source = slices.Delete(source, i, min(i+random.IntN(12), len(source)-1))
			source[random.IntN(len(source))] = seed[random.IntN(len(seed))]
		}
		if c, err := parse("f", source); (c == nil) == (err == nil) {
			t.Fatalf("%q gave %v and %v", source, c, err)
		}
	}
}

func TestSetChangesOneKeyAndKeepsTheRest(t *testing.T) {
	for _, c := range []struct{ before, key, value, after string }{
		{"# a\n[policy] # b\nask   =  true # c\n", "policy.ask", "false", "# a\n[policy] # b\nask = false # c\n"},
		{"[policy]\r\n# ask = true\r\n[log]\r\n", "policy.ask", "false", "[policy]\r\n# ask = true\r\nask = false\r\n[log]\r\n"},
		{"[log]", "model", `openai/"x"`, "model = \"openai/\\\"x\\\"\"\n[log]\n"},
		{"[policy]\ndeny = [\n 'a', # why\n]\n# end\n", "policy.deny", "['b', 'c']", "[policy]\ndeny = [\"b\", \"c\"]\n# end\n"},
		{"log = { level = 'warn' }\n", "log.level", "debug", "log = { level = \"debug\" }\n"},
		{"# a\n", "providers.local.base_url", "http://h/v1", "# a\n\n[providers.local]\nbase_url = \"http://h/v1\"\n"},
	} {
		path := write(t, c.before)
		err := Set(path, c.key, c.value)
		if got, _ := os.ReadFile(path); err != nil || string(got) != c.after {
			t.Errorf("%q: got %q, %v", c.before, got, err)
		}
	}
	path := write(t, template)
	for _, bad := range [][2]string{{"server.port", "80"}, {"policy.ask", "maybe"}, {"polcy.ask", "true"}, {"policy", "1"}} {
		err := Set(path, bad[0], bad[1])
		if got, _ := os.ReadFile(path); err == nil || string(got) != template {
			t.Errorf("%v was accepted, or changed the file", bad)
		}
	}
}

func TestABrokenFileNeverLoosensThePolicy(t *testing.T) {
	path := write(t, "[policy]\ndeny = ['a'")
	f, err := Open(path)
	testenv.Must(t, err)
	if _, err := f.Policy(); err == nil {
		t.Fatal("a file that was never valid gave a policy")
	}
	for i, save := range []func() error{
		func() error { return os.WriteFile(path, []byte("[policy]\ndeny = ['a']"), 0o600) },
		func() error { return os.WriteFile(path, []byte("[policy]\ndney = ['a']"), 0o600) },
		func() error { return os.Truncate(path, 0) },
		func() error { return os.Remove(path) },
	} {
		testenv.Must(t, save())
		if c, err := f.Policy(); err != nil || !slices.Equal(c.Policy.Deny, []string{"a"}) || (f.Problem() == nil) != (i == 0) {
			t.Errorf("save %d: %+v, %v, problem %v", i, c, err, f.Problem())
		}
	}
}

func TestWatchSeesASaveThroughALink(t *testing.T) {
	target, link := write(t, ""), filepath.Join(t.TempDir(), "config.toml")
	testenv.Must(t, os.Symlink(target, link))
	f, err := Open(link)
	testenv.Must(t, err)
	saved := make(chan int, 10)
	go func() { _ = f.Watch(t.Context(), func() { saved <- f.Current().History.Keep }) }()
	for range 30 {
		testenv.Must(t, Set(link, "history.keep", "7"))
		select {
		case keep := <-saved:
			if keep != 7 {
				t.Errorf("keep is %d", keep)
			}
			return
		case <-time.After(2 * saveTime):
		}
	}
	t.Error("no save was seen")
}
