package cli

import "github.com/spf13/cobra"

func (a *app) digestCommands() []*cobra.Command { return nil }
