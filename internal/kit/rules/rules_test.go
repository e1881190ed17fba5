package rules

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"otomo"
	"otomo/internal/kit/clients"
	"otomo/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite the plugin's copy of the shim")

type frontMatter struct {
	Description   string
	Scope         []string
	Globs         []string
	InterruptMode string `yaml:"interruptMode"`
	Condition     []string
}

func check(source string) (f frontMatter, err error) {
	head, body, ok := strings.Cut(strings.TrimPrefix(source, "---\n"), "\n---\n")
	if !ok || !strings.HasPrefix(source, "---\n") {
		return f, errors.New("no front matter")
	}
	decoder := yaml.NewDecoder(strings.NewReader(head))
	decoder.KnownFields(true)
	if err := decoder.Decode(&f); err != nil {
		return f, err
	}
	switch {
	case f.Description == "" || len(f.Scope) == 0 || len(f.Condition) == 0 || strings.TrimSpace(body) == "":
		return f, errors.New("a description, scope, condition or body is missing")
	case len(body) > 400:
		return f, errors.New("the body is too long")
	case f.InterruptMode != "" && f.InterruptMode != "never":
		return f, errors.New("unknown interruptMode")
	case slices.ContainsFunc(f.Globs, func(glob string) bool { return !doublestar.ValidatePattern(glob) }):
		return f, errors.New("bad glob")
	}
	for _, scope := range f.Scope {
		if !slices.Contains([]string{"text", "thinking", "tool:bash", "tool:edit", "tool:write"}, scope) {
			return f, fmt.Errorf("unknown scope %q", scope)
		}
	}
	for _, condition := range f.Condition {
		err = errors.Join(err, checkCondition(condition))
	}
	return f, err
}

// checkCondition refuses the shapes that make a backtracking engine slow on a long stream.
func checkCondition(condition string) error {
	parts := regexp.MustCompile(`^(?:\(\?([ims]+)\))?\^(.*)`).FindStringSubmatch(condition)
	if parts == nil {
		return errors.New("not anchored")
	}
	// Go has no lookaround or [^], and limits counts; none of that changes the shape.
	plain := regexp.MustCompile(`\(\?<?[=!]`).ReplaceAllString(strings.ReplaceAll(parts[2], "[^]", `[\s\S]`), "(?:")
	tree, err := syntax.Parse(regexp.MustCompile(`\{\d+,\d+\}`).ReplaceAllString(plain, "{1,2}"), syntax.Perl)
	if err != nil {
		return err
	}
	switch depth := starDepth(tree); {
	case tree.Op == syntax.OpAlternate:
		return errors.New("not anchored in every branch")
	case depth > 1:
		return errors.New("nested unbounded repeats")
	case depth > 0 && strings.Contains(parts[1], "m"):
		return errors.New("an unbounded repeat that is tried on every line")
	}
	return nil
}

func starDepth(re *syntax.Regexp) (depth int) {
	for _, sub := range re.Sub {
		depth = max(depth, starDepth(sub))
	}
	if re.Op == syntax.OpStar || re.Op == syntax.OpPlus || re.Op == syntax.OpRepeat && re.Max < 0 {
		depth++
	}
	return depth
}

func TestTheCheckRefusesBadRules(t *testing.T) {
	const good = "---\ndescription: d\nscope: [text]\ncondition: ['^a']\n---\nbody\n"
	for _, c := range []struct{ old, new, want string }{
		{"^a", "(?=[^]*a)", "not anchored"},
		{"^a", "^a|bc", "every branch"},
		{"^a", `^(\w+ ?)*x`, "nested"},
		{"^a", "(?m)^[^]*a", "every line"},
		{"^a", "^(a", "missing closing"},
		{"[text]", "[tool:shell]", "unknown scope"},
		{"scope", "scopes", "not found"},
		{"body", "", "missing"},
	} {
		if _, err := check(strings.Replace(good, c.old, c.new, 1)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %q: got %v, want %q", c.new, err, c.want)
		}
	}
}

type trial struct {
	Conditions []string `json:"conditions"`
	Text       string   `json:"text"`
	Whole      bool     `json:"whole"`

	rule string
	want bool
}

// stream returns text as the rule sees it. For bash that is the call's JSON.
func stream(f frontMatter, text string) string {
	if f.Scope[0] != "tool:bash" {
		return text
	}
	var call strings.Builder
	encoder := json.NewEncoder(&call)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(map[string]string{"_i": "Not git stash; pkill node", "command": text})
	return call.String()
}

func TestEachRuleIsValidAndFiresOnlyWhenItShould(t *testing.T) {
	var examples map[string]struct{ Hits, Misses []string }
	testenv.Must(t, yaml.Unmarshal([]byte(strings.ReplaceAll(testenv.Read(t, "testdata/examples.yaml"), "{AKIA}", "AKIA")), &examples))
	// Ordinary work sets off no rule, and long runs of one thing must not hang any.
	ordinary := []string{testenv.Read(t, "rules.go"), "go test ./... && git status; git diff | head", "I fixed the parser, and the tests pass."}
	for _, unit := range []string{" ", "\n", "a", "; ", "git commit ", "SELECT a FROM ", ". "} {
		ordinary = append(ordinary, strings.Repeat(unit, 50_000/len(unit)))
	}

	var trials []trial
	instructions := Instructions()
	for _, rule := range All() {
		f, err := check(rule.Source)
		if err != nil {
			t.Errorf("%s: %v", rule.File, err)
			continue
		}
		if !slices.Contains(instructions, "- "+f.Description) {
			t.Errorf("%s is not in the instructions", rule.File)
		}
		e := examples[strings.TrimSuffix(rule.File, ".md")]
		if len(e.Hits) == 0 || len(e.Misses) == 0 {
			t.Errorf("%s needs examples of both kinds", rule.File)
		}
		for i, text := range slices.Concat(e.Hits, e.Misses) {
			trials = append(trials, trial{f.Condition, stream(f, text), false, rule.File, i < len(e.Hits)})
		}
		for _, text := range ordinary {
			// One rule goes by the file's name alone.
			if f.Condition[0] != "^[^]" {
				trials = append(trials, trial{f.Condition, stream(f, text), true, rule.File, false})
			}
		}
	}

	input, err := json.Marshal(trials)
	testenv.Must(t, err)
	node := exec.CommandContext(t.Context(), testenv.Need(t, "node"), "testdata/match.js")
	node.Stdin, node.Stderr = bytes.NewReader(input), os.Stderr
	output, err := node.Output()
	testenv.Must(t, err)
	var fired []bool
	testenv.Must(t, json.Unmarshal(output, &fired))
	for i, trial := range trials {
		if fired[i] != trial.want {
			t.Errorf("%s on %.200q: fired is %v", trial.rule, trial.Text, fired[i])
		}
	}
}

func TestThePluginIsCurrent(t *testing.T) {
	omp, _ := clients.Find(clients.OMP)
	shim := "// Code generated by `go generate ./internal/kit/rules`. DO NOT EDIT.\n" + string(omp.Shim("otomo"))
	if *update {
		testenv.Must(t, os.WriteFile("omp/otomo.js", []byte(shim), 0o644))
	}
	if testenv.Read(t, "omp/otomo.js") != shim {
		t.Error("the plugin's shim is out of date; run go generate ./internal/kit/rules")
	}

	var catalogue struct {
		Plugins []struct{ Source, Version string }
	}
	var manifest struct{ Version string }
	testenv.Must(t, json.Unmarshal([]byte(testenv.Read(t, "../../../.omp-plugin/marketplace.json")), &catalogue))
	testenv.Must(t, json.Unmarshal([]byte(testenv.Read(t, filepath.Join("../../..", catalogue.Plugins[0].Source, "package.json"))), &manifest))
	if want := otomo.Version(); catalogue.Plugins[0].Version != want || manifest.Version != want {
		t.Errorf("the catalogue has version %s and the plugin %s, but Otomo is %s", catalogue.Plugins[0].Version, manifest.Version, want)
	}
}
