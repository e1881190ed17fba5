package cli

import "github.com/spf13/cobra"

func (a *app) clipCommands() []*cobra.Command { return nil }
