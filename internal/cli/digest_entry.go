package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"otomo/internal/api"
	"otomo/internal/sys/text"
)

func (a *app) digestEntryCommands() []*cobra.Command {
	why := withID("why ENTRY", "Show why an entry is there, its sources and its subject's history", 1, a.explainEntry)
	why.Aliases = []string{"sources"}
	open := withID("open ENTRY [SOURCE-ID]", "Open an entry's page, or focus its app", 2, func(ctx context.Context, id int64, rest []string) error {
		return a.showMessage(call(ctx, a, api.DigestOpen, api.EntrySource{ID: id, Evidence: strings.Join(rest, "")}))
	})
	commands := []*cobra.Command{why, open}
	for _, m := range []struct {
		mark        api.Mark
		short, done string
	}{
		{api.MarkDone, "Mark an entry done", ""},
		{api.MarkSnoozed, `Bring an entry back in an hour, or after "2h", at "14:30" or "tomorrow"`, ""},
		{api.MarkOpen, "Take back done or snooze", "Reopened"},
		{api.MarkUseful, "Say that an entry was useful", "Noted"},
		{api.MarkNotUseful, "Say that an entry was not useful", "Noted"},
		{api.MarkUnrated, "Take back useful or not-useful", "Noted"},
	} {
		use, most := string(m.mark)+" ENTRY", 1
		if m.mark == api.MarkSnoozed {
			use, most = use+" [UNTIL]", 2
		}
		commands = append(commands, withID(use, m.short, most, func(ctx context.Context, id int64, rest []string) error {
			e, err := call(ctx, a, api.DigestMark, api.EntryMark{ID: id, Mark: m.mark, Until: strings.Join(rest, "")})
			if err != nil {
				return err
			}
			return a.show(e, func() { stdout.Printf("%s: %s\n", cmp.Or(m.done, e.Status), text.Clean(e.Headline)) })
		}))
	}

	var agree func(context.Context, string) error
	send := withID("send ENTRY", "Start your default agent on an entry, once you have seen the prompt", 1, func(ctx context.Context, id int64, _ []string) error {
		offer, err := call(ctx, a, api.DigestOffer, api.DigestID{ID: id})
		if err != nil {
			return err
		}
		return a.handOff(ctx, offer, agree)
	})
	agree = consent(send)
	claim := command("claim TOKEN", "Print a prompt that was sent to an agent, once", 1, 1, func(ctx context.Context, args []string) error {
		return a.showMessage(call(ctx, a, api.DigestClaim, api.HandoffToken{Token: args[0]}))
	})
	claim.Hidden = true
	return append(commands, send, claim)
}

func (a *app) handOff(ctx context.Context, offer api.Handoff, agree func(context.Context, string) error) error {
	fmt.Fprintf(os.Stderr, "%s\n\n", offer.Prompt)
	if err := agree(ctx, offer.Confirm); err != nil {
		return err
	}
	return a.showMessage(call(ctx, a, api.DigestSend, api.HandoffToken{Token: offer.Token}))
}

func citationRow(c api.Citation) []string {
	return []string{c.ID, c.When, c.Name, strings.TrimSuffix(c.Title+": "+c.Body, ": ")}
}

func episodeRow(e api.Episode) []string { return []string{e.When, e.Kind, e.Summary} }

func (a *app) explainEntry(ctx context.Context, id int64, _ []string) error {
	detail, err := call(ctx, a, api.DigestExplain, api.DigestID{ID: id})
	if err != nil {
		return err
	} else if a.json {
		return printJSON(detail)
	}
	stdout.Printf("%s\n\nSources\n", text.Clean(detail.Why))
	if err := showList(a, detail.Sources, "", citationRow); err != nil {
		return err
	}
	stdout.Println("\nHistory")
	return showList(a, detail.Thread, "Nothing is remembered of it.", episodeRow)
}

func (a *app) digestMemoryCommands() []*cobra.Command {
	var kept api.Query
	evidence := command("evidence [SOURCE]", "List the kept notifications, newest first", 0, 1, func(ctx context.Context, args []string) error {
		kept.Text = strings.Join(args, "")
		found, err := call(ctx, a, api.DigestEvidence, kept)
		if err != nil {
			return err
		}
		return showList(a, found, "No text is kept.", citationRow)
	})
	evidence.Flags().IntVarP(&kept.Limit, "limit", "n", 50, "show at most `N`, up to 2000")

	var query api.TimelineQuery
	var threads bool
	timeline := command("timeline [WORDS]", "List what the digest saw, decided and wrote, or search it", 0, -1, func(ctx context.Context, words []string) error {
		query.Text = strings.Join(words, " ")
		page, err := call(ctx, a, api.DigestTimeline, query)
		switch {
		case err != nil:
			return err
		case threads:
			return showList(a, page.Threads, "Nothing is remembered yet.", func(t api.Thread) []string { return []string{t.Subject, text.Count(t.Episodes, "event"), t.Label} })
		}
		return showList(a, page.Episodes, "Nothing is remembered of that.", episodeRow)
	})
	timeline.Flags().BoolVar(&threads, "subjects", false, "list the recent subjects")
	timeline.Flags().StringVar(&query.Subject, "subject", "", "only the subject with this `KEY`")
	timeline.Flags().IntVarP(&query.Limit, "limit", "n", 50, "show at most `N`, up to 500")

	memory := command("memory [SPAN]", "Show all memory, the older the coarser, or zoom into a span", 0, 1, func(ctx context.Context, args []string) error {
		spans, err := call(ctx, a, api.DigestMemory, api.SpanID{ID: strings.Join(args, "")})
		if err != nil {
			return err
		}
		return showList(a, spans, "Nothing is remembered of that.", func(s api.MemorySpan) []string { return []string{s.ID, s.When, s.Summary} })
	})
	calibration := command("calibration", "Show how your feedback moves the timing", 0, 0, func(ctx context.Context, _ []string) error {
		c, err := call(ctx, a, api.DigestCalibration, api.None{})
		if err != nil {
			return err
		}
		return a.show(c, func() { stdout.Println(c.Text) })
	})
	return []*cobra.Command{evidence, timeline, memory, calibration}
}
