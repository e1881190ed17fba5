package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"otomo/internal/api"
	"otomo/internal/sys/text"
)

func (a *app) skillsCommands() []*cobra.Command {
	return []*cobra.Command{a.skillCommand(), a.packCommand()}
}

func (a *app) skillCommand() *cobra.Command {
	list := command("list", "List the skills and named agents for this folder, and any that are skipped", 0, 0, func(ctx context.Context, _ []string) error {
		all, err := call(ctx, a, api.ListSkills, api.None{})
		if err != nil {
			return err
		}
		return showList(a, all, "There are none.", func(s api.Skill) []string {
			about := text.Cut(s.Description, 70)
			if s.Note != "" {
				about = s.Path + ": " + s.Note
			}
			return []string{s.Name, s.Kind, string(s.State), about}
		})
	})
	names := complete(a, api.ListSkills, api.None{}, func(s api.Skill) string { return text.Line(s.Name, 64) })
	show := command("show NAME", "Print a skill or an agent", 1, 1, func(ctx context.Context, args []string) error {
		s, err := call(ctx, a, api.ShowSkill, api.Named{ID: args[0]})
		if err != nil {
			return err
		}
		return a.show(s, func() { printSkill(s) })
	})
	show.ValidArgsFunction = names
	trust := func(use, short string, on bool) *cobra.Command {
		return command(use+" [FOLDER]", short, 0, 1, func(ctx context.Context, args []string) error {
			done, err := call(ctx, a, api.TrustProject, api.Toggle{ID: append(args, ".")[0], On: on})
			if err != nil {
				return err
			}
			return a.show(done, func() { stdout.Println(text.Clean(done.Message)) })
		})
	}
	return family("skill", "List, read and switch skills and named agents", append([]*cobra.Command{
		list, show,
		trust("trust", "Use a project's own skills and agents", true),
		trust("untrust", "Leave a project's own skills and agents out again", false),
	}, a.switches("a skill or an agent", api.SwitchSkill, names)...)...)
}

func printSkill(s api.Skill) {
	stdout.Printf("%s (%s, %s)\n", text.Line(s.Name, 200), s.Kind, s.State)
	for _, fact := range [][2]string{
		{"From", cmp.Or(s.Path, "Otomo")}, {"For", s.Description}, {"Tools", strings.Join(s.Tools, ", ")}, {"Model", s.Model}, {"Note", s.Note},
	} {
		if fact[1] != "" {
			stdout.Printf("%-6s %s\n", fact[0], text.VisibleLine(fact[1]))
		}
	}
	if s.Text != "" {
		// This is what is read before a project is trusted, so nothing in it may be invisible.
		stdout.Printf("\n%s\n", text.Visible(s.Text))
	}
}

// switches returns the commands enable and disable.
func (a *app) switches(what string, method api.Method[api.Toggle, api.None], names cobra.CompletionFunc) []*cobra.Command {
	one := func(use, state string) *cobra.Command {
		cmd := command(use+" NAME", "Switch "+what+" "+state, 1, 1, func(ctx context.Context, args []string) error {
			_, err := call(ctx, a, method, api.Toggle{ID: args[0], On: state == "on"})
			return err
		})
		cmd.ValidArgsFunction = names
		return cmd
	}
	return []*cobra.Command{one("enable", "on"), one("disable", "off")}
}
