package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"otomo/internal/api"
)

func (a *app) herdrCommands() []*cobra.Command {
	var agent, revise string
	report := func(done api.Handover, err error) error {
		if err != nil {
			return err
		}
		return a.show(done, func() { stdout.Println(done.Message) })
	}
	cmd := command("herdr [ID]", "Continue a conversation in Herdr, by default the latest", 0, 1, func(ctx context.Context, ids []string) error {
		return report(call(ctx, a, api.ContinueInHerdr, api.HerdrRequest{Conversation: strings.Join(ids, ""), Agent: agent}))
	})
	cmd.Example = "  otomo herdr\n  otomo herdr 3f9a --agent claude\n  otomo herdr template \"a digest for release days\""
	cmd.PersistentFlags().StringVar(&agent, "agent", "", "the agent that takes over, by Herdr's `NAME` for it")
	cmd.ValidArgsFunction = complete(a, api.ListHistory, api.Query{Limit: 50}, func(c api.Conversation) string { return c.ID + "\t" + c.Title })

	template := command("template REQUEST", "Have an agent in Herdr draft a digest's template", 1, -1, func(ctx context.Context, words []string) error {
		return report(call(ctx, a, api.DraftInHerdr, api.HerdrDraft{Text: strings.Join(words, " "), Revise: revise, Agent: agent}))
	})
	template.Flags().StringVar(&revise, "revise", "", "revise the template with this `ID`")
	cmd.AddCommand(template)
	return []*cobra.Command{cmd}
}
