package cli

import "github.com/spf13/cobra"

func (a *app) kitCommands() []*cobra.Command { return nil }
