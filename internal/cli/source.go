package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"otomo/internal/api"
	"otomo/internal/sys/text"
)

func (a *app) sourceCommands() []*cobra.Command {
	list := command("list", "List the sources and their health", 0, 0, func(ctx context.Context, _ []string) error {
		all, err := call(ctx, a, api.ListSources, api.None{})
		if err != nil {
			return err
		}
		return showList(a, all, "", sourceRow)
	})
	show := command("show NAME", "Show a source's health, setup, categories and permissions", 1, 1, func(ctx context.Context, args []string) error {
		s, err := call(ctx, a, api.GetSource, api.SourceName{Name: args[0]})
		if err != nil {
			return err
		}
		return a.show(s, func() { stdout.Print(text.Clean(describeSource(s))) })
	})
	check := command("check NAME", "Try a source, on or off, and change nothing", 1, 1, func(ctx context.Context, args []string) error {
		return a.showMessage(call(ctx, a, api.CheckSource, api.SourceName{Name: args[0]}))
	})
	sync := command("sync NAME", "Sync a source now", 1, 1, func(ctx context.Context, args []string) error {
		return changeSource(ctx, a, api.SyncSource, api.SourceName{Name: args[0]})
	})
	remove := command("remove feeds|calendar ID", "Remove a feed or a calendar, and forget its address", 2, 2, func(ctx context.Context, args []string) error {
		return changeSource(ctx, a, api.DropSourceAddress, api.SourceAddress{Name: args[0], Address: args[1]})
	})
	add := command("add feeds|calendar [ADDRESS]", "Add a URL or a file; leave a secret address out, to be asked for it", 1, 2, a.addAddress)
	add.ValidArgsFunction = nil
	set := command("set NAME FIELD [VALUE]", "Set a connector's field; a secret is asked for, or piped in", 2, 3, a.setSourceField)
	enable, disable := a.switchSourceCommand("enable", "on"), a.switchSourceCommand("disable", "off")
	for _, named := range []*cobra.Command{show, check, sync, enable, disable} {
		named.ValidArgsFunction = complete(a, api.ListSources, api.None{}, func(s api.Source) string { return s.Name + "\t" + text.Line(s.Description, 80) })
	}
	cmd := family("source", "Choose what feeds the digest besides notifications", slices.Concat([]*cobra.Command{
		list, show, check, sync, enable, disable, add, remove, set,
	}, a.connectorCommands())...)
	cmd.Aliases = []string{"sources"}
	cmd.Example = "  otomo source enable github\n  otomo source disable github participating\n  otomo source add calendar\n  otomo source enable calendar"
	return []*cobra.Command{cmd}
}

func sourceRow(s api.Source) []string {
	return []string{s.Name, string(s.Health), cmp.Or(s.Status, s.Description)}
}

func describeSource(s api.Source) string {
	lines := []string{s.Title + ": " + s.Description, "", strings.TrimSuffix(fmt.Sprintf("Health: %s; %s", s.Health, s.Status), "; ")}
	if !s.Synced.IsZero() {
		lines = append(lines, "Last good sync: "+when(s.Synced))
	}
	section := func(title string, n int, line func(i int) string) {
		for i := range n {
			if i == 0 {
				lines = append(lines, "", title+":")
			}
			lines = append(lines, "  "+strings.TrimSpace(line(i)))
		}
	}
	section("Addresses", len(s.Addresses), func(i int) string {
		return fmt.Sprintf("%s  %s (%s)", s.Addresses[i].ID, s.Addresses[i].Label, s.Addresses[i].Where)
	})
	section("Fields", len(s.Fields), func(i int) string {
		f, value := s.Fields[i], "not set"
		if f.Set {
			value = cmp.Or(f.Value, "set, and secret")
		}
		return fmt.Sprintf("%-14s %s: %s. %s", f.ID, f.Label, value, f.Help)
	})
	section("Categories", len(s.Categories), func(i int) string {
		c := s.Categories[i]
		return fmt.Sprintf("%-14s %-4s %s. %s", c.ID, map[bool]string{true: "on", false: "off"}[c.On], c.Label, c.Description)
	})
	section("Permissions", len(s.Permissions), func(i int) string { return s.Permissions[i] })
	return strings.Join(lines, "\n") + "\n"
}

// changeSource makes a call and prints how the source then stands. If its sync failed, so does the command.
func changeSource[P any](ctx context.Context, a *app, method api.Method[P, api.Source], params P) error {
	s, err := call(ctx, a, method, params)
	if err != nil {
		return err
	}
	if s.Health == api.SourceFailed && !a.json {
		return fmt.Errorf("%s is on, but its sync failed: %s", s.Name, s.Status)
	}
	err = a.show(s, func() {
		stdout.Println(text.Clean(strings.TrimSuffix(fmt.Sprintf("%s: %s; %s", s.Name, s.Health, s.Status), "; ")))
		if !s.Enabled && s.Status == "" {
			hint("`otomo source enable " + s.Name + "` switches it on.")
		}
	})
	if s.Health == api.SourceFailed {
		return cmp.Or(err, errReported)
	}
	return err
}

func (a *app) switchSourceCommand(verb, state string) *cobra.Command {
	return command(verb+" NAME [CATEGORY]", "Switch a source "+state+", or one of its categories", 1, 2, func(ctx context.Context, args []string) error {
		return changeSource(ctx, a, api.SwitchSource, api.SourceSwitch{Name: args[0], Category: strings.Join(args[1:], ""), On: state == "on"})
	})
}

func (a *app) addAddress(ctx context.Context, args []string) error {
	s, err := call(ctx, a, api.GetSource, api.SourceName{Name: args[0]})
	if err != nil {
		return err
	}
	address := strings.Join(args[1:], "")
	if address == "" && s.Takes != "" {
		if address, err = needSecret(ctx, "The "+s.Takes+"'s address: "); err != nil {
			return err
		}
	}
	if _, err := os.Stat(address); err == nil || strings.HasSuffix(address, ".ics") && !strings.Contains(address, "/") || strings.HasPrefix(address, ".") {
		if address, err = filepath.Abs(address); err != nil {
			return err
		}
	}
	return changeSource(ctx, a, api.AddSourceAddress, api.SourceAddress{Name: s.Name, Address: address})
}

func (a *app) setSourceField(ctx context.Context, args []string) error {
	s, err := call(ctx, a, api.GetSource, api.SourceName{Name: args[0]})
	if err != nil {
		return err
	}
	v := api.SourceValue{Name: s.Name, Field: args[1], Value: strings.Join(args[2:], "")}
	switch i := slices.IndexFunc(s.Fields, func(f api.SourceField) bool { return f.ID == v.Field }); {
	case i < 0: // the daemon names those that there are
	case s.Fields[i].Secret && v.Value != "":
		return errors.New("other users can read a command line; leave the secret out, to be asked for it, or pipe it in")
	case len(args) == 2:
		if v.Value, err = needSecret(ctx, s.Fields[i].Label+": "); err != nil {
			return err
		}
	}
	return changeSource(ctx, a, api.SetSourceField, v)
}
