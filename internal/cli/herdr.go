package cli

import "github.com/spf13/cobra"

func (a *app) herdrCommands() []*cobra.Command { return nil }
