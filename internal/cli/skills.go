package cli

import "github.com/spf13/cobra"

func (a *app) skillsCommands() []*cobra.Command { return nil }
