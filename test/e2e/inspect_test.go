package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"otomo/internal/digest/brief"
	"otomo/internal/testenv"
	"otomo/test/product"
)

const (
	labelledNotifications = "../../internal/digest/intake/testdata/notifications.jsonl"
	sampleMorning         = "../../docs/examples/morning.jsonl"
)

func TestInspectAnswersEachLine(t *testing.T) {
	w := newWorld(t)
	samples := read(t, labelledNotifications)
	answers := strings.Split(w.OK("digest", "inspect", w.bin.Write("n.jsonl", "\ufeff"+strings.ReplaceAll(samples, "\n", "\r\n"))), "\n")
	for i, line := range strings.Split(strings.TrimSpace(samples), "\n") {
		var sample struct{ Expect map[string]any }
		var got map[string]any
		testenv.Must(t, json.Unmarshal([]byte(line), &sample))
		testenv.Must(t, json.Unmarshal([]byte(answers[i]), &got))
		if !reflect.DeepEqual(got, sample.Expect) {
			t.Errorf("line %d: got %v, want %v", i+1, got, sample.Expect)
		}
	}
}

func TestABadLineFailsTheRunButLosesNoOther(t *testing.T) {
	w := newWorld(t)
	const content = `{"app_name":"ci","summary":"Build failed"}` + "\n{oops\n" + `{"app_name":"raid","summary":"Degraded"}`
	result := w.Pipe(content, "digest", "inspect", "-")
	if result.Status != 1 || strings.Count(result.Stdout, "\n") != 3 {
		t.Errorf("got %+v", result)
	}
	contains(t, result.Stderr, "line 2: not valid JSON")
	contains(t, w.Fails("line 2", "digest", "--from", w.bin.Write("n.jsonl", content)).Stdout, "Build failed", "Degraded")
	w.Fails("holds no notification", "digest", "--from", w.bin.Write("empty.jsonl", "\n"))
	w.Fails("no such file", "digest", "--from", "missing.jsonl")
	w.Fails("is a directory", "digest", "inspect", ".")
}

func TestADigestFromAFileShowsNothingPrivateAndStoresNothing(t *testing.T) {
	w := newWorld(t)
	for _, dir := range w.Dirs.Own() {
		testenv.Must(t, os.RemoveAll(dir))
	}
	for _, file := range []string{labelledNotifications, sampleMorning} {
		path, err := filepath.Abs(file)
		testenv.Must(t, err)
		shown := w.OK("digest", "--from", path) + w.OK("digest", "--from", path, "--json")
		contains(t, shown, "Needs you", "Lease renewal")
		lacks(t, shown, "Thessaly", "ocksmith", "Signal", "583 204", "771903", "plum-Gantry", "Zk3x9", "ex_4f9c", "parcel-desk.example", "Harbour Lights")
	}
	for _, dir := range w.Dirs.Own() {
		if exists(dir) {
			t.Errorf("%s was created", dir)
		}
	}
}

func TestTheSampleMorningPutsWhatNeedsTheUserFirst(t *testing.T) {
	w := newWorld(t)
	d := product.JSON[brief.Digest](w.Otomo, "digest", "--from", w.bin.Write("morning.jsonl", read(t, sampleMorning)))
	var first []string
	for _, e := range d.Sections[0].Entries {
		first = append(first, e.Headline+" "+e.Evidence[0])
	}
	if want := []string{
		"Photo backup failed 10", "Roadmap review 34", "Claude needs your permission to run the migration 33",
		"Review requested: Fix rounding in totals 12", "Lease renewal: signature needed by Friday 27",
	}; !reflect.DeepEqual(first, want) {
		t.Errorf("got %q", first)
	}
}
