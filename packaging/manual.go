package main

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"otomo"
)

// manual writes one man page for every command.
func manual(root *cobra.Command, date time.Time) []byte {
	var page bytes.Buffer
	fmt.Fprintf(&page, ".TH OTOMO 1 %s \"Otomo %s\"\n.nh\n.ad l\n.SH NAME\notomo \\- %s\n", date.Format(time.DateOnly), otomo.Version(), roff(root.Short))
	page.WriteString(".SH SYNOPSIS\n.B otomo\n.I COMMAND\n.RI [ OPTION ...]\n.SH OPTIONS\n")
	describeFlags(&page, root)
	for _, group := range root.Groups() {
		fmt.Fprintf(&page, ".SH \"%s\"\n", roff(strings.ToUpper(strings.TrimSuffix(group.Title, ":"))))
		for _, command := range root.Commands() {
			if command.GroupID == group.ID {
				describe(&page, command)
			}
		}
	}
	page.WriteString(".SH FILES\n.TP\n~/.config/otomo/config.toml\nThe settings, each with its default and its meaning.\n" +
		".TP\n/usr/share/doc/otomo, ~/.local/share/doc/otomo\nThe whole manual.\n" +
		".SH \"EXIT STATUS\"\n0 for success, 130 when interrupted, and 1 for any other failure.\n")
	return page.Bytes()
}

func describe(page *bytes.Buffer, command *cobra.Command) {
	if command.Hidden {
		return
	}
	fmt.Fprintf(page, ".TP\n.B %s\n%s\n", roff(command.Parent().CommandPath()+" "+command.Use), roff(cmp.Or(command.Long, command.Short+".")))
	if command.HasAvailableLocalFlags() {
		page.WriteString(".RS\n")
		describeFlags(page, command)
		page.WriteString(".RE\n")
	}
	if command.Example != "" {
		fmt.Fprintf(page, ".IP\n.EX\n%s\n.EE\n", roff(command.Example))
	}
	for _, sub := range command.Commands() {
		describe(page, sub)
	}
}

func describeFlags(page *bytes.Buffer, command *cobra.Command) {
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(flag)
		name := strings.TrimSpace("--" + flag.Name + " " + strings.ToUpper(value))
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", " + name
		}
		if !flag.Hidden {
			fmt.Fprintf(page, ".TP\n.B %s\n%s\n", roff(name), roff(usage))
		}
	})
}

// roff keeps text from being read as markup, and commands fit to paste.
func roff(text string) string {
	escape := strings.NewReplacer(`\`, `\e`, "-", `\-`, `'`, `\(aq`, `"`, `\(dq`, "`", `\(ga`, "\n\n", "\n.IP\n", "\n.", "\n\\&.")
	return `\&` + escape.Replace(strings.TrimRight(text, "\n"))
}
