package research

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"otomo/internal/api"
	"otomo/internal/digest"
	"otomo/internal/digest/template"
	"otomo/internal/testenv"
)

func TestTheRealDigestTellsOfTheBaselineAndThenOfEachChange(t *testing.T) {
	w := newWorld(t)
	d := digest.New(digest.Deps{
		Config: w.deps.Config, DB: w.deps.DB, Providers: w.deps.Search.Providers, Templates: template.Library(t.TempDir()),
		Now: w.deps.Now, Changed: func() {}, Begin: context.WithCancel,
	})
	w.deps.Digest = d
	w.add(api.TopicSpec{Name: "Ferry", Sources: []string{site + "/"}})
	for _, c := range []struct{ page, want []string }{
		{[]string{sails, fare, bikes}, []string{"07:30"}},
		{[]string{evening, sails, dearer, bikes}, []string{"$12.50", "late boat"}},
		{},
	} {
		w.publish("/", c.page...)
		_, err := w.RunNow(t.Context(), api.RunRequest{Named: api.Named{ID: "1"}})
		testenv.Must(t, err)
		made, err := d.Now(t.Context(), api.DigestRequest{})
		testenv.Must(t, err)
		if w.pass(day); c.want == nil {
			if made.ID != 0 {
				t.Error("a partial run made a digest")
			}
			break
		}
		shown, err := d.Read(t.Context(), made.ID)
		testenv.Must(t, err)
		encoded, _ := json.Marshal(shown)
		for _, want := range c.want {
			if !strings.Contains(string(encoded), want) {
				t.Errorf("%q is not in %s", want, encoded)
			}
		}
	}
}
