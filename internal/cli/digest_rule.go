package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"otomo/internal/api"
	"otomo/internal/digest/attention"
	"otomo/internal/sys/text"
)

func ruleRow(v api.RuleView) []string {
	words := v.Words
	if !strings.HasPrefix(words, strings.TrimSuffix(v.Rule.Name, "…")) {
		words = v.Rule.Name + ": " + words
	}
	if v.Rule.Paused {
		words += " (paused)"
	}
	return []string{decimal(v.Rule.ID), "priority " + strconv.Itoa(v.Rule.Priority), words}
}

func (a *app) digestRuleCommand() *cobra.Command {
	list := command("list", "List the rules, in the order in which they win", 0, 0, func(ctx context.Context, _ []string) error {
		rules, err := call(ctx, a, api.DigestRules, api.None{})
		if err != nil {
			return err
		}
		return showList(a, rules, "There are no rules; `otomo digest rule add` makes one.", ruleRow)
	})
	remove := withID("remove ID", "Delete a rule", 1, func(ctx context.Context, id int64, _ []string) error {
		return tellDone(ctx, a, api.DigestRemoveRule, api.DigestID{ID: id}, "Deleted.")
	})
	pause := func(use, short string, paused bool) *cobra.Command {
		return withID(use, short, 1, func(ctx context.Context, id int64, _ []string) error {
			rules, err := call(ctx, a, api.DigestRules, api.None{})
			if err != nil {
				return err
			}
			i := slices.IndexFunc(rules, func(v api.RuleView) bool { return v.Rule.ID == id })
			if i < 0 {
				return fmt.Errorf("there is no rule %d; `otomo digest rule` lists them", id)
			}
			rules[i].Rule.Paused = paused
			return a.saveRule(ctx, rules[i].Rule)
		})
	}
	cmd := family("rule", "Ignore, hold, digest or notify, by rules of your own",
		list, a.addRuleCommand(), remove, pause("pause ID", "Stop a rule from applying", true), pause("resume ID", "Let a paused rule apply again", false))
	cmd.Aliases = []string{"rules"}
	return cmd
}

func (a *app) saveRule(ctx context.Context, rule api.Rule) error {
	saved, err := call(ctx, a, api.DigestSaveRule, rule)
	if err != nil {
		return err
	}
	return a.show(saved, func() { stdout.Println("Rule " + text.Clean(strings.Join(ruleRow(saved), ", "))) })
}

func (a *app) addRuleCommand() *cobra.Command {
	var byHand api.Rule
	var dryRun bool
	var agree func(context.Context, string) error
	cmd := command("add WORDS", "Add a rule, after a preview", 1, -1, func(ctx context.Context, words []string) error {
		preview, err := a.previewRule(ctx, words, byHand)
		if err != nil {
			return err
		} else if dryRun {
			return a.show(preview, func() { stdout.Print(describePreview(preview)) })
		}
		if !a.json {
			fmt.Fprint(os.Stderr, describePreview(preview))
		}
		if err := agree(ctx, "Add this rule?"); err != nil {
			return err
		}
		return a.saveRule(ctx, preview.Rule)
	})
	cmd.Example = "  otomo digest rule add hold slack after 18:00 unless from Ilka\n  otomo digest rule add notify --source github --intent failure --priority 80"
	agree = consent(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&dryRun, "dry-run", false, "only show the preview")
	flags.StringVar(&byHand.Name, "name", "", "what to call it")
	flags.IntVar(&byHand.Priority, "priority", attention.DefaultPriority, "from 0 to 100; the highest that matches wins")
	flags.StringVar(&byHand.Hours, "hours", "", "only what comes in these `HOURS`, such as 18:00-09:00")
	flags.StringSliceVar(&byHand.Days, "days", nil, "only what comes on these `DAYS`, such as sat,sun")
	flags.IntVar(&byHand.HoldMinutes, "minutes", 0, "how long to hold (default 60)")
	flags.StringVar(&byHand.Template, "template", "", "the `ID` of the template to digest with")
	for prefix, m := range map[string]*api.RuleMatch{"": &byHand.Match, "unless-": &byHand.Unless} {
		only := map[string]string{"": "only ", "unless-": "except "}[prefix]
		flags.StringSliceVar(&m.Sources, prefix+"source", nil, only+"in these `SOURCES`")
		flags.StringArrayVar(&m.From, prefix+"from", nil, only+"from this `SENDER` or conversation")
		flags.StringSliceVar(&m.Intents, prefix+"intent", nil, only+"of these `KINDS`, such as failure,review")
		flags.StringSliceVar(&m.Urgencies, prefix+"urgency", nil, only+"with these `URGENCIES`")
		flags.StringSliceVar(&m.Entities, prefix+"entity", nil, only+"about these `ENTITIES`, such as INC-204")
		flags.StringArrayVar(&m.Contains, prefix+"contains", nil, only+"what has these `WORDS`")
	}
	return cmd
}

// previewRule reads the words, if they are more than an action, and lays the flags over them.
func (a *app) previewRule(ctx context.Context, words []string, flags api.Rule) (api.RulePreview, error) {
	rule := api.Rule{Action: api.RuleAction(words[0])}
	if len(words) > 1 || len(strings.Fields(words[0])) > 1 {
		for i, word := range words {
			if len(words) > 1 && strings.Contains(word, " ") && !strings.Contains(word, `"`) {
				words[i] = `"` + word + `"` // the shell took the quotes
			}
		}
		request := api.DraftRequest{Text: strings.Join(words, " ")}
		draft, err := callWithKeys(ctx, a, api.DigestDraftRule, &request, &request.Keys)
		if err != nil {
			return draft, err
		}
		rule = draft.Rule
	}
	return call(ctx, a, api.DigestPreviewRule, attention.Merge(rule, flags))
}

func describePreview(p api.RulePreview) string {
	lines := []string{p.Words + ".", p.Summary}
	for _, c := range p.Examples {
		lines = append(lines, "  "+text.Line(strings.Join(citationRow(c)[1:], "  "), 120))
	}
	return text.Clean(strings.Join(slices.Concat(lines, p.Overlaps, p.Notes), "\n")) + "\n"
}

func (a *app) digestReviewsCommand() *cobra.Command {
	list := command("list", "List the next reviews, hidden ones too", 0, 0, func(ctx context.Context, _ []string) error {
		reviews, err := call(ctx, a, api.DigestReviews, api.None{})
		if err != nil {
			return err
		}
		return showList(a, reviews, "Nothing is held.", func(r api.NextReview) []string {
			return []string{decimal(r.ID), map[bool]string{true: "hidden"}[r.Hidden], r.Wakes, r.Subject, r.Reason}
		})
	})
	change := func(do, short, done string) *cobra.Command {
		return withID(do+" ID", short, 1, func(ctx context.Context, id int64, _ []string) error {
			return tellDone(ctx, a, api.DigestChangeReview, api.ReviewChange{ID: id, Do: do}, done)
		})
	}
	return family("reviews", "See what is held for later", list,
		change("hide", "Hide a review's notice; it still happens", "Hidden."),
		change("restore", "Show a hidden review's notice again", "Restored."),
		change("cancel", "Cancel a review; what it holds goes into the next digest", "Cancelled."))
}
