package cli

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"otomo/internal/api"
	"otomo/internal/digest/source/connector"
	"otomo/internal/sys/text"
)

func (a *app) connectorCommands() []*cobra.Command {
	var agreeToBuild, agreeToDelete func(context.Context, string) error
	build := command("build WORDS", "Have your default agent build a connector", 1, -1, func(ctx context.Context, args []string) error {
		offer, err := call(ctx, a, api.BuildConnector, api.ConnectorWish{Text: strings.Join(args, " ")})
		if err != nil {
			return err
		}
		return a.handOff(ctx, offer, agreeToBuild)
	})
	remove := command("delete NAME", "Delete a connector, with its setup and its secrets", 1, 1, func(ctx context.Context, args []string) error {
		s, err := call(ctx, a, api.GetSource, api.SourceName{Name: args[0]})
		if err == nil && s.Group == api.CustomSource {
			err = agreeToDelete(ctx, "Delete "+s.Name+", with its setup and its secrets?")
		}
		if err != nil {
			return err
		}
		return a.showMessage(call(ctx, a, api.DeleteConnector, api.SourceName{Name: s.Name}))
	})
	agreeToBuild, agreeToDelete = consent(build), consent(remove)
	setSkill := func(use, short string, installed bool) *cobra.Command {
		return command(use, short, 0, 0, func(ctx context.Context, _ []string) error {
			return a.showMessage(call(ctx, a, api.SetConnectorSkill, api.ConnectorSkill{Installed: installed}))
		})
	}
	skill := family("skill", "Print or install the skill that teaches an agent to write a connector",
		command("show", "Print the skill", 0, 0, func(context.Context, []string) error {
			return a.show(api.Message{Message: connector.Skill}, func() { stdout.Print(connector.Skill) })
		}),
		setSkill("install", "Give the skill to your coding agents", true), setSkill("uninstall", "Take it away again", false))
	return []*cobra.Command{
		build, a.validateCommand("validate FOLDER", "Check a connector's package in the sandbox", false),
		a.validateCommand("install FOLDER", "Check a connector's package, and install it switched off", true), remove, skill,
	}
}

func (a *app) validateCommand(use, short string, install bool) *cobra.Command {
	cmd := command(use, short, 1, 1, func(ctx context.Context, args []string) error {
		path, err := filepath.Abs(args[0])
		if err != nil {
			return err
		}
		report, err := call(ctx, a, api.ValidateConnector, api.ConnectorFolder{Path: path, Install: install})
		if err != nil {
			return err
		}
		return a.show(report, func() {
			stdout.Printf("%s passed:\n  %s\nPermissions:\n  %s\n", report.Name, strings.Join(report.Passed, "\n  "), text.Clean(strings.Join(report.Permissions, "\n  ")))
			if report.Installed {
				stdout.Printf("It is installed, and off. Set it up in Settings, Sources, or see `otomo source show %s`.\n", report.Name)
			}
		})
	})
	cmd.ValidArgsFunction = nil
	return cmd
}
