package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"otomo/internal/api"
	"otomo/internal/digest/template"
	"otomo/internal/sys/text"
)

func (a *app) digestTemplateCommand() *cobra.Command {
	list := command("list", "List the templates", 0, 0, func(ctx context.Context, _ []string) error {
		all, err := call(ctx, a, api.DigestTemplates, api.None{})
		if err != nil {
			return err
		}
		return showList(a, all, "", func(t api.Template) []string { return []string{t.ID, t.Origin, t.Description + " " + t.Applies} })
	})
	show := command("show ID", "Print a template's file, to edit and install", 1, 1, func(ctx context.Context, args []string) error {
		all, err := call(ctx, a, api.DigestTemplates, api.None{})
		if err != nil {
			return err
		}
		i := slices.IndexFunc(all, func(t api.Template) bool { return t.ID == args[0] })
		if i < 0 {
			return fmt.Errorf("there is no template %q; `otomo digest template` lists them", args[0])
		}
		return a.show(all[i], func() { stdout.Print(text.Clean(all[i].Text)) })
	})
	install := command("install FILE", "Check a template's file, and install it", 1, 1, func(ctx context.Context, args []string) (err error) {
		f, err := openInput(ctx, args[0])
		if err != nil {
			return err
		}
		defer f.Close()
		source, err := template.Read(f)
		if err != nil {
			return err
		}
		return a.installTemplate(ctx, source)
	})
	install.ValidArgsFunction = nil
	remove := command("remove ID", "Delete your template or your edits, or hide a bundled template", 1, 1, func(ctx context.Context, args []string) error {
		return tellDone(ctx, a, api.DigestRemoveTemplate, api.TemplateID{ID: args[0]}, "Removed.")
	})
	remove.Aliases = []string{"hide"}
	restore := command("restore ID", "Bring a bundled template back as it came", 1, 1, func(ctx context.Context, args []string) error {
		return tellDone(ctx, a, api.DigestRestoreTemplate, api.TemplateID{ID: args[0]}, "Restored.")
	})
	cmd := family("template", "Shape your digests", list, show, install, remove, restore,
		a.draftCommand("draft WORDS", "Have a model draft a template, for you to review", 0),
		a.draftCommand("revise ID WORDS", "Have a model revise a template, for you to review", 1))
	cmd.Aliases = []string{"templates"}
	return cmd
}

func (a *app) installTemplate(ctx context.Context, source string) error {
	t, err := call(ctx, a, api.DigestInstallTemplate, api.TemplateText{Text: source})
	if err != nil {
		return err
	}
	return a.show(t, func() {
		stdout.Printf("Installed %s. %s\nSections: %s\n", t.ID, text.Clean(t.Applies), strings.Join(t.Sections, ", "))
	})
}

// draftCommand returns a subcommand whose words come after some ids.
func (a *app) draftCommand(use, short string, ids int) *cobra.Command {
	var agree func(context.Context, string) error
	cmd := command(use, short, ids+1, -1, func(ctx context.Context, args []string) error {
		request := api.DraftRequest{Revise: strings.Join(args[:ids], ""), Text: strings.Join(args[ids:], " ")}
		draft, err := callWithKeys(ctx, a, api.DigestDraftTemplate, &request, &request.Keys)
		switch {
		case err != nil:
			return err
		case draft.Handoff != nil:
			fmt.Fprintf(os.Stderr, "%s It can go to %s instead:\n\n", draft.Text, draft.Handoff.Agent)
			// --yes was said to a template, not to starting an agent.
			return a.handOff(ctx, *draft.Handoff, func(ctx context.Context, question string) error {
				if confirmed(ctx, question) != nil {
					return errors.New("no agent was started")
				}
				return nil
			})
		case draft.Template == nil:
			return errors.New(draft.Text)
		}
		if !a.json {
			fmt.Fprintf(os.Stderr, "%s\n%s\n", draft.Template.Text, text.Clean(draft.Template.Applies))
		}
		if err := agree(ctx, "Install this template?"); err != nil {
			return err
		}
		return a.installTemplate(ctx, draft.Template.Text)
	})
	agree = consent(cmd)
	return cmd
}
