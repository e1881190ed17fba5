package attention

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"otomo/internal/digest/brief"
	"otomo/internal/digest/consult"
	"otomo/internal/digest/evidence"
	"otomo/internal/digest/say"
	"otomo/internal/digest/template"
)

// Write has the model write a digest of the records that it may read and has room
// for. Each entry cites whole groups; what the model left out is the caller's to add.
func (a *Agent) Write(ctx context.Context, t *template.Template, records []evidence.Record) (brief.Digest, error) {
	x := a.exhibit(records, t.MaxItems)
	question := consult.Encode(map[string]any{"now": a.now.Format("Mon 2 Jan 15:04"), "sections": t.Sections, "max_entries": t.MaxEntries, "groups": x.shown})
	return ask(ctx, a.model, writePrompt+"\n"+t.Instructions, question, func(answer string) (d brief.Digest, err error) {
		if err := consult.Decode(answer, &d); err != nil {
			return d, err
		}
		if err := fitTo(t, d); err != nil {
			return d, err
		}
		if d, err = brief.Check(d, x.items); err != nil {
			return d, err
		}
		taken := map[string]bool{}
		for _, section := range d.Sections {
			for i, entry := range section.Entries {
				cited, err := x.cited(entry.Evidence, taken)
				if err != nil {
					return d, err
				} else if len(cited) == 0 {
					return d, fmt.Errorf("%v belong to a group that another entry covers", entry.Evidence)
				}
				section.Entries[i].Evidence = evidence.IDs(cited)
			}
		}
		return d, nil
	})
}

// fitTo gives d's sections the template's spelling, and refuses what the template does not allow.
func fitTo(t *template.Template, d brief.Digest) error {
	entries := 0
	for i, section := range d.Sections {
		at := slices.IndexFunc(t.Sections, func(title string) bool { return strings.EqualFold(title, strings.TrimSpace(section.Title)) })
		if at < 0 {
			return say.OneOf("section", []string{section.Title}, t.Sections)
		}
		d.Sections[i].Title = t.Sections[at]
		entries += len(section.Entries)
	}
	if entries > t.MaxEntries {
		return fmt.Errorf("there is room for %d entries, not %d", t.MaxEntries, entries)
	}
	return nil
}
