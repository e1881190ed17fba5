package skills

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"

	"otomo/internal/sys/text"
	"otomo/internal/testenv"
)

func parseFile(content string) (document, error) {
	source, err := readText(fstest.MapFS{"f": {Data: []byte(content)}}, "f")
	if err != nil {
		return document{}, err
	}
	return parse(source, "Tea Time")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "---\nname: tea-time\ndescription: \"Use when: brewing thé\"\ntools: [read, grep]\n---\nBoil.\n\nPour.\n"
	want := document{name: "tea-time", description: "Use when: brewing thé", body: "Boil.\n\nPour.", tools: []string{"read", "grep"}}
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(with("\n", "\r\n"))
	for name, source := range map[string]string{
		"clean":                clean,
		"CRLF":                 with("\n", "\r\n"),
		"CR":                   with("\n", "\r"),
		"no-break spaces":      with(": ", ":\u00a0"),
		"BOM":                  "\ufeff" + clean,
		"UTF-16":               utf16,
		"blank lines":          "\n\n" + with("---\n", "---  \n\n"),
		"no final newline":     strings.TrimSpace(clean),
		"capitals":             with("name: tea-time", "Name: Tea Time", "description", "DESCRIPTION"),
		"named by its folder":  with("name: tea-time\n", ""),
		"an unquoted colon":    with(`"`, ""),
		"a folded description": with(`"Use when: brewing thé"`, ">\n  Use when:\n  brewing thé"),
		"tools with commas":    with("[read, grep]", "read, grep"),
		"tools one to a line":  with(" [read, grep]", "\n  - read\n  - grep"),
		"other agents' keys":   with("tools", "# mine\nlicense: MIT\nmetadata:\n  version: 1.0\ntools"),
	} {
		if got, err := parseFile(source); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestAMalformedFileNamesItsFault(t *testing.T) {
	for source, want := range map[string]string{
		"# Tea\nBoil.":                                     "two lines of ---",
		"---\nname: a\n---\nx":                             "no description",
		"---\ndescription: a\n---\n":                       "no instructions",
		"---\nname: ../a\ndescription: a\n---\nx":          "its name must be",
		"---\ndescription: [a, b]\n---\nx":                 "line 2: description must be text",
		"---\ndescription: a\ntools: {bash: no}\n---\nx":   "line 3: tools must be a list",
		"---\ndescription: a\n\tname: b\n---\nx":           "not YAML",
		"---\ndescription: a\ntools:\nTools: bash\n---\nx": "tools is set twice",
		"---\x00":                      "binary",
		strings.Repeat("x", maxFile+1): "larger than 128 KiB",
	} {
		if _, err := parseFile(source); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.60q: got %v, want %q", source, err, want)
		}
	}
}

func TestAnyDescriptionSurvives(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "é", ": ", " #", "\n", "---", "\n---\n", `"`, "'", "[", "- ", "true", "  "}
	for range 500 {
		picked := make([]string, random.IntN(8))
		for i := range picked {
			picked[i] = pieces[random.IntN(len(pieces))]
		}
		description := "x" + strings.Join(picked, "")
		settings, err := yaml.Marshal(map[string]string{"description": description})
		testenv.Must(t, err)
		if got, err := parse("---\n"+string(settings)+"---\nbody", "a"); got.description != text.Line(description, maxDescription) || got.body != "body" {
			t.Fatalf("%q: %+v, %v", description, got, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("---\nname: a\ndescription: b: c\ntools: &x [read]\nmodel: *x\n---\nd")
	f.Fuzz(func(t *testing.T, source string) {
		if doc, err := parse(source, "a"); err == nil && (doc.name == "" || strings.ContainsAny(doc.name, "/ ") || strings.Contains(doc.description, "\n")) {
			t.Errorf("%+v", doc)
		}
	})
}

func TestAToolWithAPatternIsOneWord(t *testing.T) {
	doc, err := parse("---\ndescription: d\ntools: Read, Bash(git grep *, write) WebFetch\n---\nb", "a")
	if want := []string{"Read", "Bash(git grep *, write)", "WebFetch"}; err != nil || !slices.Equal(doc.tools, want) {
		t.Errorf("%q, %v", doc.tools, err)
	}
}
