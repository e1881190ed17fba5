package template_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"otomo/internal/digest/intake"
	"otomo/internal/digest/template"
	"otomo/internal/testenv"
)

const mine = "+++\nid = 'mine'\nname = 'Mine'\nsections = ['All']\n+++\nAll of it.\n"

func TestAFileReadsTheSameHoweverItWasSavedAndFaultsAreNamed(t *testing.T) {
	for _, source := range []string{mine, "\ufeff" + mine, strings.ReplaceAll(mine, "\n", "\r\n"), "\n\n" + mine + "\n\n", strings.TrimSpace(mine)} {
		if got, err := template.Parse(source); err != nil || got.Text != mine {
			t.Errorf("%q gave %+v, %v", source, got, err)
		}
	}
	with := func(line string) string { return strings.Replace(mine, "+++\nAll", line+"\n+++\nAll", 1) }
	for source, want := range map[string]string{
		"Just words":                                 "between two lines of +++",
		with("prority = 1"):                          `line 5: unknown key "prority"`,
		with("priority = 'high'"):                    "line 5",
		with("max_entries = 51"):                     "max_entries must be from 1 to 50",
		with("match.triggers = ['noon']"):            `"noon" is no trigger`,
		with("match.minimum_source_share = 5"):       "needs sources",
		strings.Replace(mine, "'mine'", "'../x'", 1): "id must be",
		strings.TrimSuffix(mine, "All of it.\n"):     "instructions",
		mine + strings.Repeat("x", template.MaxSize): "16 KiB",
	} {
		if _, err := template.Parse(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200q: %v, not %s", source, err, want)
		}
	}
}

func TestTheMostSpecificEligibleTemplateComesFirst(t *testing.T) {
	plain, meeting := intake.Item{Intent: intake.Update}, intake.Item{Intent: intake.Meeting}
	for _, c := range []struct {
		template.Situation
		want string
	}{
		{template.Situation{Trigger: template.Manual, Items: []intake.Item{meeting, plain, plain, plain, plain}}, "general"},
		{template.Situation{Trigger: "quiet", Items: []intake.Item{meeting, plain, plain, plain}}, "event-prep"},
		{template.Situation{Trigger: template.DNDEnded, Focus: 29 * time.Minute, Items: []intake.Item{plain, plain, plain}}, "general"},
		{template.Situation{Trigger: template.DNDEnded, Focus: 30 * time.Minute, Items: []intake.Item{plain, plain, plain}}, "focus-reentry"},
	} {
		if got := template.Eligible(template.Library(t.TempDir()).All(), c.Situation)[0].ID; got != c.want {
			t.Errorf("%+v chose %s", c, got)
		}
	}
}

func TestOverlaysHidingAndRestoring(t *testing.T) {
	l := template.Library(filepath.Join(t.TempDir(), "templates"))
	after := func(err error, want string) {
		t.Helper()
		testenv.Must(t, err)
		var origins []template.Origin
		for _, found := range l.All() {
			origins = append(origins, found.Origin)
		}
		if got := fmt.Sprint(origins[2:]); got != want {
			t.Errorf("%s, not %s", got, want)
		}
		if !template.Eligible(l.All(), template.Situation{})[0].Usable() {
			t.Error("no template is left")
		}
	}
	install := func(source string) error {
		_, err := l.Install(source)
		return err
	}
	after(l.Remove("general"), "[hidden]")
	after(install(strings.Replace(mine, "'mine'", "'general'", 1)), "[edited]")
	if install(strings.Replace(mine, "'mine'", "'general'\npriority = 101", 1)) == nil {
		t.Error("a faulty template was installed")
	}
	after(install(mine), "[edited yours]")
	after(l.Restore("general"), "[bundled yours]")
	after(os.WriteFile(filepath.Join(string(l), "mine.md"), []byte("oops"), 0o600), "[bundled broken]")
	after(l.Remove("general"), "[hidden broken]")
	after(l.Reset(), "[bundled]")
}

func TestAFileInAnotherEncodingIsRefusedAndNotGarbled(t *testing.T) {
	if _, err := template.Read(strings.NewReader("name = \"R\xe9union\"")); err == nil || !strings.Contains(err.Error(), "not UTF-8") {
		t.Errorf("got %v", err)
	}
}
