package cli

import "github.com/spf13/cobra"

func (a *app) researchCommands() []*cobra.Command { return nil }
